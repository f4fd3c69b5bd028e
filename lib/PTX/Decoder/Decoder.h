//===- Decoder.h - Turns instructions into ops ----------------------------===//
//
// Each family of instructions has a function that takes the modifiers it knows
// and emits ops. An instruction that no family claims, or that has a modifier
// left over, becomes opaque instead.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PTX_DECODER_DECODER_H
#define TF_LIB_PTX_DECODER_DECODER_H

#include "Program/Program.h"

namespace tf::ptx {

inline constexpr Type kB32{Type::Bits, 32}, kB64{Type::Bits, 64},
    kPredicate{Type::Predicate, 1};

class Decoder {
public:
  Decoder(const Module &module, const Function &kernel, bool isChecked);
  llvm::Expected<Program> run();

  /// The opcode without its modifiers.
  llvm::StringRef mnemonic;
  /// The program is for a checked run.
  const bool isChecked;

  bool has(llvm::StringRef modifier) const {
    return llvm::is_contained(modifiers, modifier);
  }
  /// These consume the modifier that they find.
  bool take(llvm::StringRef modifier);
  /// Its index among the choices, or -1.
  int takeOneOf(std::initializer_list<llvm::StringRef> choices);
  void ignorePrefixed(std::initializer_list<llvm::StringRef> prefixes);
  /// The first type left. With none, the instruction is rejected.
  Type takeType();
  /// Generic with none. `.shared::cluster` counts as shared.
  Space takeSpace();
  /// The type that takeType would give.
  std::optional<Type> peekType() const;
  /// Makes the instruction opaque, whatever else is emitted.
  void reject() { rejected = true; }

  size_t operandCount() const { return instruction->operands.size(); }
  const Operand &operand(size_t index);
  /// A vector's elements, or the operand itself.
  llvm::ArrayRef<Operand> elements(size_t index);
  Reg source(const Operand &operand, Type type = kB64);
  Reg source(size_t index, Type type = kB64) {
    return source(operand(index), type);
  }
  /// Operands `first` to `first + count`.
  llvm::SmallVector<Reg, 4> sources(size_t first, size_t count,
                                    Type type = kB64);
  bool isPredicate(const Operand &operand) const;
  Reg result(const Operand &operand);
  Reg result(size_t index = 0) { return result(operand(index)); }
  /// The base and offset of `[base+offset]`. A variable's address is made
  /// generic if `space` is.
  std::pair<Reg, int64_t> addressParts(size_t index, Space space);
  Reg address(size_t index, Space space);
  /// If the operand addresses a call's parameter, the first of the registers
  /// that hold its bytes, one each.
  std::optional<Reg> callParameterBytes(size_t index, int64_t widthBytes);
  Reg constant(uint64_t value);
  /// A special register, such as "%laneid".
  Reg special(llvm::StringRef name) { return readName(name); }
  /// Of add.cc and its kin.
  Reg carryFlag() const { return carry; }
  /// The local address of the memory for alloca, and the register that holds
  /// how much of it is taken.
  std::pair<Reg, Reg> dynamicStack();
  Reg temporary() { return program.registerCount++; }

  /// All under the instruction's guard.
  Op &emit(Op::Kind kind, llvm::ArrayRef<Reg> results = {},
           llvm::ArrayRef<Reg> sources = {}, const Mode &mode = {});
  void emitAccess(const Access &access, llvm::ArrayRef<Reg> results,
                  llvm::ArrayRef<Reg> sources, const Mode &mode = {});
  /// Makes the instruction's results unknown, from all that it reads.
  void emitOpaque();
  /// `function` maps a Mode and one lane of each source to that lane's result.
  template <typename Function>
  Reg emitLanewise(Reg result, llvm::ArrayRef<Reg> sources, const Mode &mode,
                   Function function, Algebra algebra = Algebra::None);
  /// The same, for operand 0 from the operands after it, all of the mode's
  /// type.
  template <typename Function>
  bool emitSimple(const Mode &mode, Function function,
                  Algebra algebra = Algebra::None);

  Reg emitCopy(Reg result, Reg from, Type type = kB64);
  Reg emitAdd(Reg result, Reg a, Reg b, Type type = kB64);
  Reg emitLogic(Reg result, Algebra operation, Reg a, Reg b, Type type);
  Reg emitSelect(Reg result, Reg ifTrue, Reg ifFalse, Reg predicate);
  Reg emitEqual(Reg result, Reg a, Reg b, Type type);
  /// Parts are `partBits` wide, lowest first.
  Reg emitPack(Reg result, llvm::ArrayRef<Reg> parts, int partBits);
  void emitUnpack(llvm::ArrayRef<Reg> parts, Reg from, int partBits);

private:
  /// One inlined copy of a function.
  struct Frame {
    const Function *function;
    Frame *caller;
    int callOrigin, depth;
    /// Instruction i has label `firstLabel + i`.
    uint32_t firstLabel;
    /// By variable and index in its range.
    llvm::DenseMap<std::pair<const Variable *, int64_t>, Reg> registers{};
  };
  struct Symbol {
    const Variable *variable = nullptr;
    int64_t index = 0;
  };

  // Decoder.cpp
  void decodeBody(Frame &callee);
  void decodeInstruction();
  void collectRegisters(const Operand &operand,
                        llvm::SmallVectorImpl<Reg> &into);
  void decodeOpaque();
  void fail(const llvm::Twine &text);

  // DecodeNames.cpp
  Symbol lookUp(llvm::StringRef name) const;
  bool isCallParameter(const Variable &variable) const;
  Reg registerOf(Frame &owner, Symbol symbol);
  int64_t place(const Variable &variable);
  Reg addressOf(const Variable &variable);
  Reg readName(llvm::StringRef name);
  void placeSharedVariables();

  // DecodeControl.cpp
  bool decodeControl();
  uint32_t addLabels(size_t count);
  uint32_t labelOf(const Operand &name);
  void emitBranch(uint32_t label, Reg predicate, bool negated);
  void decodeIndexedBranch();
  void decodeCall();
  void inlineCall(const Function &callee, llvm::ArrayRef<Operand> results,
                  llvm::ArrayRef<Operand> arguments);

  Program program;
  std::vector<uint32_t> labels;
  std::map<uint64_t, Reg> constants;
  llvm::DenseMap<const SpecialRegister *, Reg> specials;
  llvm::DenseMap<const Variable *, int64_t> placed;
  /// Placed last, once all are known. Each register will hold an address.
  llvm::DenseMap<const Variable *, Reg> sharedAddresses;
  Reg carry = kZero;
  std::optional<std::pair<Reg, Reg>> stack;

  Frame *frame = nullptr;
  const Instruction *instruction = nullptr;
  uint32_t origin = 0;
  Reg guard = kTrue;
  bool guardNegated = false, rejected = false;
  llvm::SmallVector<llvm::StringRef, 8> modifiers;
  std::optional<std::pair<uint32_t, std::string>> failure;
};

/// The families. Each says whether the mnemonic is its own.
bool decodeMove(Decoder &d);
bool decodeInteger(Decoder &d);
bool decodeBitwise(Decoder &d);
bool decodeCompare(Decoder &d);
bool decodeFloat(Decoder &d);
bool decodeConvert(Decoder &d);
bool decodeCollective(Decoder &d);
bool decodeMatrixProduct(Decoder &d);
bool decodeTensorCore(Decoder &d);
bool decodeWmma(Decoder &d);
bool decodeMemory(Decoder &d);
bool decodeSync(Decoder &d);

/// The semantics and the scope of an access or a fence, as a set of Ordering.
/// With no semantics it is `unstated`.
uint8_t takeOrdering(Decoder &d, uint8_t unstated);

/// Sets the fill of each cp.async from where its source size comes from.
void classifyAsyncFills(Program &program);

/// A float type with its rounding, .ftz, .sat, .satfinite and .relu.
Mode takeFloatMode(Decoder &d, Type type);
/// One element, with .ftz applied.
double readFloat(const Mode &mode, Type::Class format, uint64_t bits);
/// One element of the mode's type, with all its modifiers applied.
uint64_t writeFloat(const Mode &mode, double value);

/// One element of a matrix, which may be a float or an integer.
double readNumber(Type type, uint64_t bits);
uint64_t writeNumber(const Mode &mode, double value);

namespace detail {

template <typename Function, typename... Values>
constexpr size_t arityOf() {
  if constexpr (std::is_invocable_v<Function, const Mode &, Values...>)
    return sizeof...(Values);
  else
    return arityOf<Function, uint64_t, Values...>();
}

template <typename Function, size_t... Index>
void mapLanes(const Op &op, const Lanes *registers,
              uint64_t *__restrict result) {
  const uint64_t *sources[] = {registers[op.sources[Index]].data()...};
  for (int lane = 0; lane < kWarpLanes; ++lane)
    result[lane] = Function()(op.mode, sources[Index][lane]...);
}

} // namespace detail

template <typename Function>
Reg Decoder::emitLanewise(Reg result, llvm::ArrayRef<Reg> sources,
                          const Mode &mode, Function, Algebra algebra) {
  Op &op = emit(Op::Compute, result, sources, mode);
  op.algebra = algebra;
  op.compute = []<size_t... Index>(std::index_sequence<Index...>) {
    return detail::mapLanes<Function, Index...>;
  }(std::make_index_sequence<detail::arityOf<Function>()>());
  return result;
}

template <typename Function>
bool Decoder::emitSimple(const Mode &mode, Function function, Algebra algebra) {
  constexpr size_t kArity = detail::arityOf<Function>();
  if (operandCount() != kArity + 1)
    reject();
  emitLanewise(result(), sources(1, kArity, mode.type), mode, function,
               algebra);
  return true;
}

} // namespace tf::ptx

#endif // TF_LIB_PTX_DECODER_DECODER_H
