//===- DecodeMatrixProduct.cpp - mma.sync of shapes m16n8 and m8n8 --------===//
//
// Sums are taken in double and rounded once. The hardware rounds more often, so
// results agree exactly only where no rounding happens.
//
//===----------------------------------------------------------------------===//

#include "Decoder.h"

using namespace tf;
using namespace tf::ptx;

namespace {

constexpr int kRows = 16, kColumns = 8, kMaxDepth = 32;
constexpr int kLanesPerRow = 4;

int elementsPerRegister(Type type) { return std::max(32 / type.bits, 1); }

/// Registers alternate among `rowGroups` groups of eight rows, and then advance
/// along K. In each, four lanes hold one row's consecutive elements.
void readFragment(const Registers &registers, llvm::ArrayRef<Reg> fragment,
                  Type type, int rowGroups, double (*matrix)[kMaxDepth]) {
  int perRegister = elementsPerRegister(type);
  for (auto [index, reg] : llvm::enumerate(fragment))
    for (int lane = 0; lane < kWarpLanes; ++lane)
      for (int i = 0; i < perRegister; ++i)
        matrix[lane / kLanesPerRow + 8 * (index % rowGroups)]
              [(index / rowGroups * kLanesPerRow + lane % kLanesPerRow) *
                   perRegister +
               i] = readNumber(type,
                               registers.values[reg][lane] >> i * type.bits);
}

/// [A..., B..., C...] -> [D...]. The option is K.
void multiplyMatrices(const Op &op, Registers &registers, LaneMask lanes) {
  const Mode &m = op.mode;
  llvm::ArrayRef<Reg> sources = op.sources;
  int perRegister = elementsPerRegister(m.type),
      rowGroups = op.results.size() * perRegister / 2;
  size_t bRegisters = (sources.size() - op.results.size()) / (rowGroups + 1),
         aRegisters = rowGroups * bRegisters;
  double a[kRows][kMaxDepth], b[kColumns][kMaxDepth];
  readFragment(registers, sources.take_front(aRegisters), m.from, rowGroups, a);
  readFragment(registers, sources.slice(aRegisters, bRegisters), m.from, 1, b);

  std::array<Lanes, 4> results{};
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    for (int value = 0; value < 2 * rowGroups; ++value) {
      int index = value / perRegister,
          shift = value % perRegister * m.type.bits;
      double sum = readNumber(
          m.type,
          registers.values[sources[aRegisters + bRegisters + index]][lane] >>
              shift);
      const double *row = a[lane / kLanesPerRow + 8 * (value / 2)];
      const double *column = b[lane % kLanesPerRow * 2 + value % 2];
      for (uint32_t k = 0; k < m.option; ++k)
        sum += row[k] * column[k];
      results[index][lane] |= writeNumber(m, sum) << shift;
    }
  }
  for (auto [reg, result] : llvm::zip(op.results, results))
    registers.write(reg, result, lanes, 0);
}

} // namespace

double ptx::readNumber(Type type, uint64_t bits) {
  return type.isFloat() ? toDouble(type.kind, bits)
                        : double(int64_t(Mode(type).extend(bits)));
}

uint64_t ptx::writeNumber(const Mode &mode, double value) {
  if (mode.type.isFloat())
    return writeFloat(mode, value);
  if (mode.saturatesFinite)
    value = std::clamp<double>(value, INT32_MIN, INT32_MAX);
  return int64_t(value) & mode.mask;
}

bool ptx::decodeMatrixProduct(Decoder &d) {
  if (d.mnemonic != "mma")
    return false;
  int shape = d.takeOneOf(
      {"m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32", "m8n8k4", "", "m8n8k16"});
  Type sum = d.takeType(), a = d.takeType(), b = d.takeType(), c = d.takeType();
  if (shape < 0 || !d.take("sync") || !d.take("aligned") || !d.take("row") ||
      !d.take("col") || a.kind != b.kind || a.bits > 64 || a.bits < 8 ||
      a.isPair || sum.kind != c.kind || sum.bits < 16 || sum.bits > 64 ||
      sum.isPair || (a.isFloat() && !sum.isFloat()))
    return false;
  int rowGroups = shape < 4 ? 2 : 1;
  Mode mode(sum, 4 << shape % 4);
  mode.saturatesFinite = d.take("satfinite");
  mode.from = a;
  size_t bRegisters = mode.option / (elementsPerRegister(a) * kLanesPerRow),
         sumRegisters = 2 * rowGroups / elementsPerRegister(sum);
  if (!bRegisters || d.elements(0).size() != sumRegisters ||
      d.elements(1).size() != rowGroups * bRegisters ||
      d.elements(2).size() != bRegisters ||
      d.elements(3).size() != sumRegisters)
    return false;

  llvm::SmallVector<Reg> results, sources;
  for (const Operand &element : d.elements(0))
    results.push_back(d.result(element));
  for (size_t index : {1, 2, 3})
    for (const Operand &element : d.elements(index))
      sources.push_back(d.source(element, index == 3 ? sum : kB32));
  Op &op = d.emit(Op::Collective, results, sources, mode);
  op.collective = multiplyMatrices;
  op.algebra = Algebra::Real;
  return true;
}
