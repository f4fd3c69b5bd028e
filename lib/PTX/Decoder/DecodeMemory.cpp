//===- DecodeMemory.cpp - Loads, stores and copies ------------------------===//

#include "Decoder.h"
#include "Executor/Atomics.h"

#include "llvm/ADT/Sequence.h"

using namespace tf;
using namespace tf::ptx;

namespace {

constexpr int kMatrixRows = 8, kMatrixRowBytes = 16;

void accessCallParameter(Decoder &d, bool loads, Reg firstByte,
                         llvm::ArrayRef<Reg> data, Type type) {
  for (Reg reg : data) {
    auto bytes =
        llvm::to_vector(llvm::seq<Reg>(firstByte, firstByte + type.bytes()));
    if (loads)
      d.emitCopy(reg, d.emitPack(d.temporary(), bytes, 8), type);
    else
      d.emitUnpack(bytes, reg, 8);
    firstByte += type.bytes();
  }
}

void emitLoadOrStore(Decoder &d, Access access, Type type,
                     size_t elementCount) {
  bool loads = access.isLoad();
  llvm::ArrayRef<Operand> elements = d.elements(!loads);
  if (elements.size() != elementCount || access.widthBytes > kMaxWidthBytes ||
      type.bits < 8)
    return d.reject();
  llvm::SmallVector<Reg, 8> data;
  for (const Operand &element : elements)
    data.push_back(loads ? d.result(element) : d.source(element, type));

  // No register here holds 128 bits, so such data is unknown.
  bool tooWide = type.bits > 64;
  Reg whole = data[0];
  if (tooWide) {
    if (data.size() > 1)
      return d.reject();
    data.assign(2, loads ? whole
                         : d.emit(Op::Opaque, d.temporary(), whole).results[0]);
    type = kB64;
  }
  if (access.space == Space::Param)
    if (auto bytes = d.callParameterBytes(loads, access.widthBytes))
      return accessCallParameter(d, loads, *bytes, data, type);

  Reg base;
  std::tie(base, access.offsetBytes) = d.addressParts(loads, access.space);
  if (!loads) {
    data.insert(data.begin(), base);
    return d.emitAccess(access, {}, data, type);
  }
  d.emitAccess(access, data, base, type);
  if (tooWide)
    d.emit(Op::Opaque, whole, whole);
}

void decodeLoadOrStore(Decoder &d) {
  // It may lie in another block's shared memory.
  if (d.has("shared::cluster"))
    return d.reject();
  Access access{d.mnemonic == "st" ? Access::Store : Access::Load,
                d.takeSpace()};
  access.ordering = takeOrdering(d, /*unstated=*/0);
  access.isVolatile = access.ordering;
  access.isReadOnly = d.take("nc");
  d.take("weak");
  d.take("mmio");
  d.takeOneOf({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  d.ignorePrefixed({"L1::", "L2::"});
  int count = 1 << (1 + d.takeOneOf({"v2", "v4", "v8"}));
  Type type = d.takeType();
  access.widthBytes = count * type.bytes();
  emitLoadOrStore(d, access, type, count);
}

void decodeAtomic(Decoder &d) {
  if (d.has("shared::cluster"))
    return d.reject();
  Access access{Access::Atomic, d.takeSpace()};
  access.ordering = takeOrdering(d, /*unstated=*/kStrong);
  int operation = d.takeOneOf(
      {"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"});
  d.take("noftz");
  d.ignorePrefixed({"L2::"});
  size_t count = 1 << (1 + d.takeOneOf({"v2", "v4", "v8"}));
  Type type = d.takeType();
  access.widthBytes = count * type.bytes();
  bool returns = d.mnemonic == "atom";
  if (operation < 0 || type.bits < 16 || type.bits > 64 ||
      d.elements(1 + returns).size() != count ||
      (returns && d.elements(0).size() != count))
    return d.reject();

  llvm::SmallVector<Reg> results, sources(1);
  std::tie(sources[0], access.offsetBytes) =
      d.addressParts(returns, access.space);
  for (const Operand &element : d.elements(1 + returns))
    sources.push_back(d.source(element, type));
  if (AtomicOperation(operation) == AtomicOperation::CompareAndSwap)
    sources.push_back(d.source(3, type));
  for (const Operand &element : d.elements(0).take_front(returns ? count : 0))
    results.push_back(d.result(element));
  d.emitAccess(access, results, sources, Mode(type, operation));
}

void decodeMatrixAccess(Decoder &d) {
  Access access{d.mnemonic == "stmatrix" ? Access::StoreMatrix
                                         : Access::LoadMatrix,
                d.takeSpace()};
  int log2Matrices = d.takeOneOf({"x1", "x2", "x4"});
  if (log2Matrices < 0 || !d.take("m8n8") || !d.take("b16") ||
      !d.take("sync") || !d.take("aligned"))
    return d.reject();
  access.transposes = d.take("trans");
  access.widthBytes = kMatrixRowBytes;
  access.addressLanes =
      llvm::maskTrailingOnes<LaneMask>(kMatrixRows << log2Matrices);
  // A generic address must point into shared memory, and its low bits say
  // where.
  access.space = Space::Shared;
  emitLoadOrStore(d, access, kB32, 1 << log2Matrices);
}

void decodeAsyncCopy(Decoder &d) {
  Access access{Access::AsyncCopy, d.takeSpace()};
  access.bypassesL1 = d.takeOneOf({"ca", "cg"}) == 1;
  size_t operands = d.operandCount() - d.take("L2::cache_hint");
  d.ignorePrefixed({"L2::"});
  uint64_t width = d.operand(2).value;
  if (access.space != Space::Shared || d.takeSpace() != Space::Global ||
      !llvm::is_contained({4u, 8u, 16u}, width) ||
      (access.bypassesL1 && width != 16))
    return d.reject();
  access.widthBytes = width;
  Reg size = operands > 3 ? d.source(3) : d.constant(width);
  if (operands > 3 && d.isPredicate(d.operand(3)))
    size = d.emitSelect(d.temporary(), kZero, d.constant(width), size);
  Reg base;
  std::tie(base, access.offsetBytes) = d.addressParts(0, Space::Shared);
  d.emitAccess(access, {}, {base, d.address(1, Space::Global), size});
}

void decodeBulkCopy(Decoder &d) {
  Space to = d.takeSpace(), from = d.takeSpace();
  bool loads = to == Space::Shared;
  Access access{loads ? Access::BulkLoad : Access::BulkStore, Space::Shared};
  access.isTensor = d.take("tensor");
  size_t rank = 1 + d.takeOneOf({"1d", "2d", "3d", "4d", "5d"});
  d.take("tile");
  d.take("L2::cache_hint");
  if ((loads ? from : to) != Space::Global ||
      (loads ? to : from) != Space::Shared ||
      !d.take(loads ? "mbarrier::complete_tx::bytes" : "bulk_group"))
    return d.reject();

  llvm::SmallVector<Reg> sources = {
      d.address(!loads, Space::Shared), d.address(loads, Space::Generic),
      loads ? d.address(access.isTensor ? 2 : 3, Space::Shared) : kZero};
  if (access.isTensor) {
    const std::vector<Operand> &parts = d.operand(loads).elements;
    if (!rank || parts.size() != 2 || parts[1].elements.size() != rank)
      return d.reject();
    for (const Operand &coordinate : parts[1].elements)
      sources.push_back(d.source(coordinate));
  } else {
    sources.push_back(d.source(2));
  }
  d.emitAccess(access, {}, sources);
}

} // namespace

uint8_t ptx::takeOrdering(Decoder &d, uint8_t unstated) {
  constexpr uint8_t kBoth = kStrong | kAcquires | kReleases;
  constexpr uint8_t kSemantics[] = {
      kStrong, kStrong, kStrong | kAcquires, kStrong | kReleases, kBoth, kBoth};
  int semantics = d.takeOneOf(
      {"volatile", "relaxed", "acquire", "release", "acq_rel", "sc"});
  uint8_t ordering = semantics < 0 ? unstated : kSemantics[semantics];
  bool isOfBlock = d.takeOneOf({"cta", "cluster", "gpu", "gl", "sys"}) == 0;
  return ordering && !isOfBlock ? ordering | kSpansBlocks : ordering;
}

bool ptx::decodeMemory(Decoder &d) {
  if (d.mnemonic == "ld" || d.mnemonic == "ldu" || d.mnemonic == "st")
    decodeLoadOrStore(d);
  else if (d.mnemonic == "atom" || d.mnemonic == "red")
    decodeAtomic(d);
  else if (d.mnemonic == "ldmatrix" || d.mnemonic == "stmatrix")
    decodeMatrixAccess(d);
  else if (d.mnemonic != "cp" || !d.take("async"))
    return false;
  else if (d.take("bulk"))
    decodeBulkCopy(d);
  else
    decodeAsyncCopy(d);
  return true;
}

void ptx::classifyAsyncFills(Program &program) {
  if (!std::ranges::count(program.accesses, Access::AsyncCopy,
                          &Access::operation))
    return;
  llvm::DenseMap<Reg, uint64_t> constants(program.constants.begin(),
                                          program.constants.end());
  // A register that is written twice, or under a guard, has a null writer.
  llvm::DenseMap<Reg, const Op *> writers;
  for (const Op &op : program.ops) {
    for (Reg result : op.results) {
      auto [entry, isNew] = writers.try_emplace(result, &op);
      if (!isNew || op.isGuarded())
        entry->second = nullptr;
    }
    if (op.algebra == Algebra::Copy && constants.contains(op.sources[0]))
      constants[op.results[0]] = constants.lookup(op.sources[0]);
  }
  auto constantIn = [&](Reg reg) -> std::optional<uint64_t> {
    if (!constants.contains(reg) ||
        (writers.contains(reg) && !writers.lookup(reg)))
      return std::nullopt;
    return constants.lookup(reg);
  };
  // ptxas sees through any tree of selects between 0 and one other constant.
  // This maps the result of each such tree to that constant.
  llvm::DenseMap<Reg, uint64_t> zeroOr;
  auto nonzeroOf = [&](Reg reg) {
    return zeroOr.contains(reg) ? zeroOr.lookup(reg) : constantIn(reg);
  };
  for (const Op &op : program.ops) {
    if (op.algebra == Algebra::Select && writers.lookup(op.results[0])) {
      std::optional<uint64_t> a = nonzeroOf(op.sources[0]),
                              b = nonzeroOf(op.sources[1]);
      if (a && b && (a == b || a == 0u || b == 0u))
        zeroOr[op.results[0]] = *a | *b;
    }
    if (op.kind != Op::Memory ||
        program.accesses[op.access].operation != Access::AsyncCopy)
      continue;
    Access &access = program.accesses[op.access];
    auto width = uint64_t(access.widthBytes);
    if (std::optional<uint64_t> size = constantIn(op.sources[2])) {
      access.fill = size == width ? AsyncFill::None
                    : size == 0u  ? AsyncFill::Predicate
                                  : AsyncFill::Size;
      continue;
    }
    access.isFillSure = zeroOr.lookup(op.sources[2]) == width;
    access.fill = access.isFillSure ? AsyncFill::Predicate : AsyncFill::Size;
  }
}
