//===- DecodeWmma.cpp - What wmma computes, for a checked run -------------===//
//
// PTX does not say which lane holds which element of a fragment, so a kernel
// cannot depend on it. Here each lane holds consecutive elements of the matrix
// in row-major order, and a fragment with room to spare repeats it. That is not
// how the hardware moves the bytes, so these accesses are not costed.
//
//===----------------------------------------------------------------------===//

#include "Decoder.h"

using namespace tf;
using namespace tf::ptx;

namespace {

struct Shape {
  int m, n, k;
};
constexpr Shape kShapes[] = {
    {16, 16, 16}, {32, 8, 16}, {8, 32, 16}, {16, 16, 8}, {8, 8, 4}};

int takeShape(Decoder &d) {
  return d.takeOneOf(
      {"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8", "m8n8k4"});
}

int elementsPerRegister(Type type) { return std::max(32 / type.bits, 1); }

/// The address of one of a lane's elements. The option is the matrix's number
/// of columns, and whether it is stored by columns, in the lowest bit.
Reg emitElementAddress(Decoder &d, Reg base, Reg pitch, Reg index, Type type,
                       int columns, bool isByColumns) {
  return d.emitLanewise(
      d.temporary(), {base, pitch, index},
      Mode(type, columns * 2 + isByColumns),
      [](const Mode &m, uint64_t start, uint64_t step, uint64_t at) {
        uint64_t major = at / (m.option / 2), minor = at % (m.option / 2);
        if (m.option % 2)
          std::swap(major, minor);
        return start + (major * uint32_t(step) + minor) * m.type.bytes();
      });
}

void decodeFragmentAccess(Decoder &d, bool loads) {
  int matrix = d.takeOneOf({"a", "b", "c", "d"}),
      layout = d.takeOneOf({"row", "col"}), shape = takeShape(d);
  Space space = d.takeSpace();
  Type type = d.takeType();
  if (matrix < 0 || layout < 0 || shape < 0 || type.bits < 8 || type.bits > 64)
    return d.reject();
  auto [m, n, k] = kShapes[shape];
  int rows = matrix == 1 ? k : m, columns = matrix == 0 ? k : n;
  Reg base = d.emitCopy(d.temporary(), d.address(loads, space));
  Reg pitch = d.emitCopy(
      d.temporary(),
      d.operandCount() > 2 ? d.source(2) : d.constant(layout ? rows : columns));
  llvm::ArrayRef<Operand> fragment = d.elements(!loads);
  int perLane = fragment.size() * elementsPerRegister(type), element = 0;

  for (const Operand &holder : fragment) {
    llvm::SmallVector<Reg, 4> parts(elementsPerRegister(type));
    std::ranges::generate(parts, [&] { return d.temporary(); });
    if (!loads)
      d.emitUnpack(parts, d.source(holder, type.bits < 32 ? kB32 : type),
                   type.bits);
    for (Reg part : parts) {
      Reg index = d.emitLanewise(
          d.temporary(),
          {d.special("%laneid"), d.constant(perLane), d.constant(element)},
          Mode(kB32, rows * columns),
          [](const Mode &m, uint64_t lane, uint64_t count, uint64_t at) {
            return (lane * count + at) % m.option;
          });
      Reg address =
          emitElementAddress(d, base, pitch, index, type, columns, layout);
      Access access{loads ? Access::Load : Access::Store, space};
      access.widthBytes = type.bytes();
      access.isFragment = true;
      // The first element stands for the instruction's one request.
      if (element++)
        access.pieces.emplace();
      if (loads)
        d.emitAccess(access, part, address, type);
      else
        d.emitAccess(access, {}, {address, part}, type);
    }
    if (loads)
      d.emitPack(d.result(holder), parts, type.bits);
  }
}

/// Takes `count` registers off `sources`, and gives their elements in order.
std::vector<double> takeMatrix(const Registers &registers,
                               llvm::ArrayRef<Reg> &sources, size_t count,
                               Type type) {
  std::vector<double> elements;
  for (int lane = 0; lane < kWarpLanes; ++lane)
    for (Reg reg : sources.take_front(count))
      for (int i = 0; i < elementsPerRegister(type); ++i)
        elements.push_back(
            readNumber(type, registers.values[reg][lane] >> i * type.bits));
  sources = sources.drop_front(count);
  return elements;
}

/// The registers that a lane needs for its part of a matrix.
size_t registersFor(int elements, Type type) {
  return elements / kWarpLanes / elementsPerRegister(type);
}

/// Fragments of f16 operands have 8 registers, whatever their shape.
size_t operandRegistersFor(int elements, Type type) {
  return type.kind == Type::F16 ? 8 : registersFor(elements, type);
}

/// [A..., B..., C...] -> [D...]. The option is the shape.
void multiplyFragments(const Op &op, Registers &registers, LaneMask lanes) {
  const Mode &mode = op.mode;
  auto [m, n, k] = kShapes[mode.option];
  llvm::ArrayRef<Reg> sources = op.sources;
  auto take = [&](size_t count, Type type) {
    return takeMatrix(registers, sources, count, type);
  };
  std::vector<double> a = take(operandRegistersFor(m * k, mode.from),
                               mode.from),
                      b = take(operandRegistersFor(k * n, mode.from),
                               mode.from),
                      c = take(op.results.size(), mode.type);
  int perRegister = elementsPerRegister(mode.type),
      perLane = m * n / kWarpLanes;
  std::array<Lanes, 8> results{};
  for (int at = 0; at < m * n; ++at) {
    double sum = c[at];
    for (int i = 0; i < k; ++i)
      sum += a[at / n * k + i] * b[i * n + at % n];
    results[at % perLane / perRegister][at / perLane] |=
        writeNumber(mode, sum) << at % perRegister * mode.type.bits;
  }
  for (auto [reg, result] : llvm::zip(op.results, results))
    registers.write(reg, result, lanes, 0);
}

void decodeFragmentProduct(Decoder &d) {
  int shape = takeShape(d);
  d.ignorePrefixed({"row", "col"});
  // With f16 operands, only the types of D and C are written.
  Mode mode = takeFloatMode(d, d.takeType());
  Type addend = mode.from = d.takeType();
  if (!d.peekType())
    mode.from = {Type::F16, 16};
  else if (d.takeType().kind == mode.from.kind)
    addend = d.takeType();
  if (shape < 0 || addend.kind != mode.type.kind || mode.from.bits < 8 ||
      mode.type.bits < 16 || std::max(mode.type.bits, mode.from.bits) > 64)
    return d.reject();
  mode.option = shape;
  auto [m, n, k] = kShapes[shape];
  size_t sums = registersFor(m * n, mode.type),
         counts[] = {sums, operandRegistersFor(m * k, mode.from),
                     operandRegistersFor(k * n, mode.from), sums};
  llvm::SmallVector<Reg> results, sources;
  for (auto [index, count] : llvm::enumerate(counts)) {
    if (d.elements(index).size() != count)
      return d.reject();
    for (const Operand &element : d.elements(index))
      if (index)
        sources.push_back(d.source(element, index == 3 ? mode.type : kB32));
      else
        results.push_back(d.result(element));
  }
  d.emit(Op::Collective, results, sources, mode).collective = multiplyFragments;
}

} // namespace

bool ptx::decodeWmma(Decoder &d) {
  if (d.mnemonic != "wmma" || !d.isChecked)
    return false;
  d.take("sync");
  d.take("aligned");
  if (d.take("mma"))
    decodeFragmentProduct(d);
  else if (int direction = d.takeOneOf({"store", "load"}); direction >= 0)
    decodeFragmentAccess(d, /*loads=*/direction);
  else
    d.reject();
  return true;
}
