//===- Program.h - One kernel, decoded for execution ----------------------===//
//
// Decoding inlines every call, turns constants and special registers into
// registers, and splits instructions into a few kinds of op. Every register is
// 64 bits a lane. Bits above an operand's type are ignored, and a predicate is
// 0 or 1.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PTX_PROGRAM_PROGRAM_H
#define TF_LIB_PTX_PROGRAM_PROGRAM_H

#include "FloatFormat.h"
#include "Registers.h"
#include "SpecialRegisters.h"

namespace tf::ptx {

/// After inlining.
inline constexpr size_t kMaxOps = size_t{1} << 21;
/// That hold a value at once, or across basic blocks.
inline constexpr size_t kMaxRegisters = size_t{1} << 16;
/// The widest access of any target.
inline constexpr int kMaxWidthBytes = 32;
/// Of a thread's local memory, and of parameters and shared variables, each.
inline constexpr int64_t kMaxSpaceBytes = 512 << 10;

/// A generic address is a region's number and an offset. The spaces up to
/// Global are the first regions, and buffers follow.
inline constexpr int kRegionShift = 40;
constexpr uint64_t regionBase(uint64_t region) {
  return region << kRegionShift;
}
constexpr uint64_t regionBase(Space space) {
  return regionBase(uint64_t(space));
}
/// The nearest, so that an address just below a region belongs to it.
constexpr uint64_t regionOf(uint64_t address) {
  return (address + regionBase(1) / 2) >> kRegionShift;
}
constexpr Space spaceOfAddress(uint64_t address) {
  uint64_t region = regionOf(address);
  return region && region < uint64_t(Space::Global) ? Space(region)
                                                    : Space::Global;
}

/// An op's type and modifiers.
struct Mode {
  Type type;
  /// The source type of a conversion, or of a matrix product.
  Type from;
  Rounding rounding = Rounding::NearestEven;
  bool flushesSubnormals = false, saturates = false, saturatesFinite = false,
       rectifies = false;
  /// Its meaning is the op's own.
  uint32_t option = 0;
  uint64_t mask = 0, signBit = 0;

  Mode() = default;
  Mode(Type type, uint32_t option = 0)
      : type(type), option(option),
        mask(llvm::maskTrailingOnes<uint64_t>(std::min<int>(type.bits, 64))),
        signBit(type.isSigned() ? mask - (mask >> 1) : 0) {}

  /// Orders as unsigned the way that `value` orders in the type.
  uint64_t key(uint64_t value) const { return (value & mask) ^ signBit; }
  /// To 64 bits, by the type's sign.
  uint64_t extend(uint64_t value) const { return key(value) - signBit; }
};

/// What the analyses may assume of a Compute op.
enum class Algebra : uint8_t {
  None,
  /// A move, or a change of integer width.
  Copy,
  Add,
  Subtract,
  /// Sources a, b and c give a * b + c.
  MultiplyAdd,
  ShiftLeft,
  ShiftRight,
  And,
  Or,
  Xor,
  /// Sources a, b and p give p ? a : b.
  Select,
  /// The type's bits, from the bit that the option gives.
  Extract,
  /// Floating point: in an explanation, its result counts as unknown.
  Real
};

/// What an access or a fence promises under PTX's memory model, as a set.
enum Ordering : uint8_t {
  /// Atomic, volatile or relaxed.
  kStrong = 1,
  kAcquires = 2,
  kReleases = 4,
  /// Its scope is wider than the block.
  kSpansBlocks = 8,
  /// Strong, and the kernel uses the value that it reads.
  kObserves = 16
};

/// What a wait for a group of asynchronous copies waits for.
enum class CopyGroup : uint8_t { Async, BulkReads, BulkWrites };

/// Sources are listed in brackets.
enum class SyncOperation : uint8_t {
  /// [id, threads or 0, predicate]. The option is a Reduction.
  Barrier,
  /// [id, threads]
  BarrierArrive,
  /// [member mask]
  WarpBarrier,
  /// The option is a CopyGroup.
  CommitGroup,
  /// [groups that may stay pending]
  WaitGroup,
  /// The option is an Ordering. The assembler merges nothing across a fence.
  Fence,
  /// The option is the Space that it covers; the generic one stands for all.
  ProxyFence,
  /// [address, arrivals]
  MbarrierInit,
  /// [address]
  MbarrierInvalidate,
  /// [address, arrivals, bytes to expect]. The option drops them for good.
  MbarrierArrive,
  /// [address, parity or state]. The option says that it is a parity.
  MbarrierWait,
  /// The same, where the kernel does more with a failure than to wait on.
  MbarrierProbe,
  /// [address, arrivals]: once this thread's cp.async copies are done.
  MbarrierAfterCopies
};
enum class Reduction : uint8_t { None, Count, All, Any };

/// The part of a Memory op that says how it touches memory. Its first source
/// is always an address in `space`, to which `offsetBytes` is added.
struct Access {
  enum Operation : uint8_t {
    /// [address]
    Load,
    LoadMatrix,
    /// [address, data...]
    Store,
    StoreMatrix,
    /// [shared address, global address, source size]
    AsyncCopy,
    /// [shared address, global address or map, mbarrier, size or
    /// coordinates...]
    BulkLoad,
    BulkStore,
    /// [address, operands...]. The option is an AtomicOperation. It is listed
    /// but not costed, and only a checked run applies it, if it has a width.
    Atomic,
    /// [address]. The rest are listed, but neither run nor costed.
    /// If it has a width, it writes no more than that from its address.
    Other,
    /// A call that is not inlined.
    Call
  };
  Operation operation;
  Space space;
  int64_t offsetBytes = 0;
  /// Of one lane, or of one row of a matrix.
  int widthBytes = 0;
  /// The lanes that give an address.
  LaneMask addressLanes = kAllLanes;
  bool isVolatile = false, isReadOnly = false, bypassesL1 = false,
       transposes = false, isTensor = false, isPrefetch = false;
  /// One element of a wmma fragment, which is listed but not costed.
  bool isFragment = false;
  /// A set of Ordering.
  uint8_t ordering = 0;
  /// For cp.async: the form that ptxas likely gives it, and whether it surely
  /// does.
  AsyncFill fill = AsyncFill::None;
  bool isFillSure = true;
  /// Cleared where the data cannot reach an address or a branch.
  bool movesData = true;
  /// What it reads may depend on the order in which warps run.
  bool mayPoll = false;

  /// The requests that the assembler makes of it, where they differ from the
  /// instruction as written: none if it was merged into another.
  struct Piece {
    int64_t shiftBytes;
    int widthBytes;
    bool operator==(const Piece &) const = default;
  };
  using Pieces = std::optional<llvm::SmallVector<Piece, 1>>;
  Pieces pieces;
  /// How the assembler changes it, and why it might do otherwise; or empty.
  llvm::StringRef change, doubt;
  /// For a load that only the kernel's last store needs, if that store has a
  /// guard: the store's access. ptxas may exit where the guard fails, and load
  /// only after that.
  std::optional<uint32_t> lastStore;
  /// Where another instruction like it has the bytes next to its own, why the
  /// two are not one; otherwise empty.
  llvm::StringRef whyUnmerged;

  bool isLoad() const { return operation <= LoadMatrix; }
  bool isBulk() const {
    return operation == BulkLoad || operation == BulkStore;
  }
  bool mayTouch(Space other) const {
    return space == other || space == Space::Generic;
  }
  bool mayWrite(Space other) const {
    return !isLoad() && !isReadOnly && operation != BulkStore &&
           mayTouch(other);
  }
};

struct Op {
  enum Kind : uint8_t {
    /// One result, from the same lane of each source.
    Compute,
    /// Across lanes.
    Collective,
    /// Not understood: its results are unknown.
    Opaque,
    Memory,
    Sync,
    /// The rest end a basic block. Lanes whose guard holds go to `targets[0]`.
    Branch,
    Exit,
    Trap
  };
  using ComputeFunction = void (*)(const Op &, const Lanes *registers,
                                   uint64_t *result);
  using CollectiveFunction = void (*)(const Op &, Registers &, LaneMask);

  Kind kind = Opaque;
  Algebra algebra = Algebra::None;
  SyncOperation sync = SyncOperation::Barrier;
  bool guardNegated = false;
  /// Whether the result is also a source.
  bool inPlace = false;
  Reg guard = kTrue;
  /// Indices into Program::origins and Program::accesses.
  uint32_t origin = 0, access = 0;
  /// Labels while decoding, and indices into Program::blocks after.
  std::array<uint32_t, 2> targets{};
  ComputeFunction compute = nullptr;
  CollectiveFunction collective = nullptr;
  llvm::SmallVector<Reg, 4> sources;
  llvm::SmallVector<Reg, 2> results;
  Mode mode;

  bool endsBlock() const { return kind >= Branch; }
  bool isGuarded() const { return guard != kTrue; }
  /// Visits the guard and the sources.
  template <typename Visit>
  void forEachRead(Visit visit) const {
    visit(guard);
    llvm::for_each(sources, visit);
  }
};

struct BasicBlock {
  /// Its ops; the last one ends it.
  uint32_t begin = 0, end = 0;
  /// The PTX instructions that those ops stand for.
  uint32_t instructions = 0;
  /// The first and the last block of the innermost loop around it, or -1.
  int header = -1, latch = -1;
  /// Every path from here traps.
  bool doomed = false;
};

/// An instruction, in one inlined copy of its function.
struct Origin {
  const Instruction *instruction;
  /// The origin of the call, or -1.
  int caller;
  /// Follows `.pragma "nounroll"`.
  bool noUnroll = false;
};

struct PlacedVariable {
  const Variable *variable;
  /// Within its space.
  int64_t address;
};

struct Program {
  const Module *module = nullptr;
  const Function *kernel = nullptr;
  std::vector<Op> ops;
  /// Ordered so that running the lowest waiting block first reconverges lanes:
  /// each edge leads forward, but for the one from a loop's end to its header.
  std::vector<BasicBlock> blocks;
  std::vector<Access> accesses;
  std::vector<Origin> origins;

  /// Cleared where slicing has removed what warps would wait for.
  bool synchronizes = true;

  Reg registerCount = 0;
  /// From here on, registers hold no value from one basic block to the next.
  Reg firstTemporary = ~Reg{0};
  std::vector<std::pair<Reg, uint64_t>> constants;
  /// Those constants that are the addresses of shared variables, until
  /// registers are allocated.
  std::vector<std::pair<Reg, uint64_t>> sharedAddresses;
  std::vector<std::pair<Reg, const SpecialRegister *>> specials;

  /// By space. Dynamic shared memory, if used, is the last of its space.
  std::array<std::vector<PlacedVariable>, size_t(Space::Register)> variables;
  std::array<int64_t, size_t(Space::Register)> spaceBytes{};

  const std::vector<PlacedVariable> &variablesIn(Space space) const {
    return variables[size_t(space)];
  }
  int64_t bytesOf(Space space) const { return spaceBytes[size_t(space)]; }
  /// The last variable of the space that starts at or below `address`, if any.
  const PlacedVariable *variableAt(Space space, uint64_t address) const;
  const PlacedVariable *sharedVariableAt(uint64_t address) const {
    return variableAt(Space::Shared, address);
  }

  const Op &terminator(uint32_t block) const {
    return ops[blocks[block].end - 1];
  }
  llvm::ArrayRef<Op> opsOf(uint32_t block) const {
    return llvm::ArrayRef(ops).slice(blocks[block].begin,
                                     blocks[block].end - blocks[block].begin);
  }
  /// Removes ops, none of which may end a block.
  void eraseOps(llvm::function_ref<bool(size_t index)> shouldErase);

  /// Without spaces.
  std::string opcodeOf(uint32_t origin) const;
  /// The instruction's place and those of the calls around it, innermost first.
  /// With no `.loc`, the line of the PTX.
  std::vector<SourceLocation> callStackOf(uint32_t origin) const;
  /// The innermost place that is in the kernel's own file.
  SourceLocation locationOf(uint32_t origin) const;
  llvm::Error errorAt(uint32_t origin, Fault fault,
                      const llvm::Twine &text) const;
};

/// Decodes a kernel and orders its blocks. For a checked run, shared variables
/// are set apart, so that an overrun does not land in the next one, and wmma
/// computes its results.
llvm::Expected<Program> decode(const Module &module, const Function &kernel,
                               bool isChecked = false);

/// Splits the ops into ordered blocks. `labels` has each label's op.
llvm::Error buildBlocks(Program &program, llvm::ArrayRef<uint32_t> labels);

/// Sets the pieces and doubts of the accesses that ptxas merges, narrows or
/// drops. docs/reference/ptx.md gives the rules.
void modelAssembler(Program &program);

/// Removes all that cannot reach an address, a predicate or a branch.
/// `hasContents` says whether any global buffer's contents are known.
void slice(Program &program, bool hasContents);

/// The last step before running: renumbers registers densely, sharing those
/// that live within one block, so that a warp's state stays in the cache.
llvm::Error allocateRegisters(Program &program);

} // namespace tf::ptx

#endif // TF_LIB_PTX_PROGRAM_PROGRAM_H
