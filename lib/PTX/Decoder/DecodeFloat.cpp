//===- DecodeFloat.cpp - Floating-point arithmetic ------------------------===//
//
// Formats up to f32 are computed in double and rounded once. Approximate
// instructions give the correctly rounded value, which the hardware may miss by
// a few units in the last place.
//
//===----------------------------------------------------------------------===//

#include "Decoder.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringSwitch.h"

#include <cfloat>
#include <cmath>

using namespace tf;
using namespace tf::ptx;

using U = uint64_t;

Mode ptx::takeFloatMode(Decoder &d, Type type) {
  Mode mode(type);
  mode.rounding =
      Rounding(std::max(d.takeOneOf({"rn", "rz", "rm", "rp", "rna"}), 0));
  mode.flushesSubnormals = d.take("ftz");
  mode.saturates = d.take("sat");
  mode.saturatesFinite = d.take("satfinite");
  mode.rectifies = d.take("relu");
  return mode;
}

static double flushSubnormal(Type::Class format, double value) {
  double smallestNormal = format == Type::F64   ? DBL_MIN
                          : format == Type::F16 ? 0x1p-14
                                                : FLT_MIN;
  return std::abs(value) < smallestNormal ? std::copysign(0.0, value) : value;
}

double ptx::readFloat(const Mode &m, Type::Class format, U bits) {
  double value = toDouble(format, bits);
  return m.flushesSubnormals ? flushSubnormal(format, value) : value;
}

U ptx::writeFloat(const Mode &m, double value) {
  if (m.saturates)
    value = value > 0 ? std::min(value, 1.0) : 0;
  if (m.rectifies && value <= 0)
    value = 0;
  U bits = fromDouble(m.type.kind, value, m.rounding, m.saturatesFinite);
  if (m.flushesSubnormals)
    return fromDouble(m.type.kind, readFloat(m, m.type.kind, bits), m.rounding);
  return bits;
}

namespace {

llvm::RoundingMode toLLVM(Rounding rounding) {
  using enum llvm::RoundingMode;
  return std::array{NearestTiesToEven, TowardZero, TowardNegative,
                    TowardPositive, NearestTiesToAway}[size_t(rounding)];
}

bool isDirectedDouble(const Mode &m) {
  return m.type.kind == Type::F64 && m.rounding != Rounding::NearestEven;
}

double multiplyAdd(const Mode &m, double a, double b, double c) {
  if (isDirectedDouble(m)) {
    llvm::APFloat result(a);
    result.fusedMultiplyAdd(llvm::APFloat(b), llvm::APFloat(c),
                            toLLVM(m.rounding));
    return result.convertToDouble();
  }
  if (m.type.kind == Type::F64)
    return std::fma(a, b, c);
  // The product is exact, and two-sum gives what the addition lost.
  double product = a * b, sum = product + c, part = sum - product;
  if (sum == 0 && m.rounding == Rounding::Down)
    return -(-product - c);
  return roundToOdd(sum, (product - (sum - part)) + (c - part));
}

double multiply(const Mode &m, double a, double b) {
  // Adding this zero keeps the sign of a zero product.
  return isDirectedDouble(m)
             ? multiplyAdd(m, a, b, m.rounding == Rounding::Down ? 0.0 : -0.0)
             : a * b;
}

double divide(const Mode &m, double a, double b) {
  if (!isDirectedDouble(m))
    return a / b;
  llvm::APFloat result(a);
  result.divide(llvm::APFloat(b), toLLVM(m.rounding));
  return result.convertToDouble();
}

double squareRoot(const Mode &m, double a) {
  double root = std::sqrt(a);
  if (!isDirectedDouble(m))
    return root;
  double excess = std::fma(root, root, -a);
  if (m.rounding == Rounding::Up)
    return excess < 0 ? std::nextafter(root, INFINITY) : root;
  return excess > 0 ? std::nextafter(root, 0) : root;
}

/// The option says that a NaN wins. Negative zero is below positive zero.
double minimum(const Mode &m, double a, double b) {
  if (std::isnan(a) || std::isnan(b))
    return m.option ? NAN : std::fmin(a, b);
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

/// Applies a function of doubles to each element of its operands.
template <typename Function>
struct OnElements {
  template <typename... Bits>
    requires std::is_invocable_v<Function, const Mode &,
                                 decltype(double(Bits()))...>
  U operator()(const Mode &m, Bits... bits) const {
    auto element = [&](int shift) {
      return writeFloat(
                 m, Function()(m, readFloat(m, m.type.kind, bits >> shift)...))
             << shift;
    };
    return element(0) | (m.type.isPair ? element(m.type.bits / 2) : 0);
  }
};

template <typename Function>
bool emitReal(Decoder &d, const Mode &mode, Function) {
  return d.emitSimple(mode, OnElements<Function>(), Algebra::Real);
}

bool decodeArithmetic(Decoder &d, const Mode &mode) {
  llvm::StringRef name = d.mnemonic;
  if (name == "add")
    return emitReal(d, mode, [](const Mode &m, double a, double b) {
      return multiplyAdd(m, a, 1, b);
    });
  if (name == "sub")
    return emitReal(d, mode, [](const Mode &m, double a, double b) {
      return multiplyAdd(m, a, 1, -b);
    });
  if (name == "mul")
    return emitReal(d, mode, [](const Mode &m, double a, double b) {
      return multiply(m, a, b);
    });
  if (name == "div")
    return emitReal(d, mode, [](const Mode &m, double a, double b) {
      return divide(m, a, b);
    });
  if (name == "rcp")
    return emitReal(d, mode,
                    [](const Mode &m, double a) { return divide(m, 1, a); });
  if (name == "sqrt")
    return emitReal(d, mode,
                    [](const Mode &m, double a) { return squareRoot(m, a); });
  return emitReal(d, mode, [](const Mode &m, double a, double b, double c) {
    return multiplyAdd(m, a, b, c);
  });
}

bool decodeTranscendental(Decoder &d, const Mode &mode) {
  llvm::StringRef name = d.mnemonic;
  if (name == "rsqrt")
    return emitReal(d, mode,
                    [](const Mode &, double a) { return 1 / std::sqrt(a); });
  if (name == "ex2")
    return emitReal(d, mode,
                    [](const Mode &, double a) { return std::exp2(a); });
  if (name == "lg2")
    return emitReal(d, mode,
                    [](const Mode &, double a) { return std::log2(a); });
  if (name == "sin")
    return emitReal(d, mode,
                    [](const Mode &, double a) { return std::sin(a); });
  if (name == "cos")
    return emitReal(d, mode,
                    [](const Mode &, double a) { return std::cos(a); });
  return emitReal(d, mode, [](const Mode &, double a) { return std::tanh(a); });
}

/// From sm_100 on, add and sub may take their first source as f16 or bf16, and
/// fma its first two.
bool decodeMixedPrecision(Decoder &d, const Mode &given) {
  Mode mode = given;
  mode.from = d.takeType();
  mode.option = d.mnemonic == "sub";
  bool multiplies = d.mnemonic == "fma";
  if (mode.type.kind != Type::F32 || !mode.from.isFloat() ||
      mode.from.bits != 16 || d.operandCount() != 3u + multiplies)
    d.reject();
  else
    d.emitLanewise(
        d.result(),
        {d.source(1, mode.from),
         multiplies ? d.source(2, mode.from)
                    : d.constant(fromDouble(mode.from.kind, 1, mode.rounding)),
         d.source(2 + multiplies, mode.type)},
        mode,
        [](const Mode &m, U a, U b, U c) {
          double addend = toDouble(Type::F32, c);
          return writeFloat(m, multiplyAdd(m, toDouble(m.from.kind, a),
                                           toDouble(m.from.kind, b),
                                           m.option ? -addend : addend));
        },
        Algebra::Real);
  return true;
}

/// From sm_100 on there may be three sources.
bool decodeOrder(Decoder &d, const Mode &given) {
  Mode mode = given;
  mode.option = d.take("NaN");
  auto emit = [&](auto function) {
    Reg first = d.source(1, mode.type);
    OnElements<decltype(function)> choose;
    if (d.operandCount() == 4)
      first = d.emitLanewise(d.temporary(), {first, d.source(3, mode.type)},
                             mode, choose, Algebra::Real);
    d.emitLanewise(d.result(), {first, d.source(2, mode.type)}, mode, choose,
                   Algebra::Real);
  };
  if (d.operandCount() > 4)
    d.reject();
  else if (d.mnemonic == "min")
    emit([](const Mode &m, double a, double b) { return minimum(m, a, b); });
  else
    emit([](const Mode &m, double a, double b) { return -minimum(m, -a, -b); });
  return true;
}

bool decodeSign(Decoder &d, const Mode &mode) {
  if (d.mnemonic == "neg")
    return emitReal(d, mode, [](const Mode &, double a) { return -a; });
  if (d.mnemonic == "abs")
    return emitReal(d, mode,
                    [](const Mode &, double a) { return std::abs(a); });
  return emitReal(d, mode, [](const Mode &, double a, double b) {
    return std::copysign(b, a);
  });
}

bool decodeClassTest(Decoder &d, const Mode &given) {
  Mode mode = given;
  mode.option = std::max(d.takeOneOf({"finite", "infinite", "number",
                                      "notanumber", "normal", "subnormal"}),
                         0);
  auto test = [](const Mode &m, U bits) {
    double x = toDouble(m.type.kind, bits);
    bool subnormal = x != 0 && flushSubnormal(m.type.kind, x) == 0;
    return std::array{std::isfinite(x),
                      std::isinf(x),
                      !std::isnan(x),
                      std::isnan(x),
                      std::isfinite(x) && !subnormal,
                      subnormal}[m.option];
  };
  return d.emitSimple(mode, test, Algebra::Real);
}

} // namespace

bool ptx::decodeFloat(Decoder &d) {
  auto *family =
      llvm::StringSwitch<bool (*)(Decoder &, const Mode &)>(d.mnemonic)
          .Cases({"add", "sub", "mul", "fma", "mad", "div", "rcp", "sqrt"},
                 decodeArithmetic)
          .Cases({"rsqrt", "ex2", "lg2", "sin", "cos", "tanh"},
                 decodeTranscendental)
          .Cases({"min", "max"}, decodeOrder)
          .Cases({"neg", "abs", "copysign"}, decodeSign)
          .Case("testp", decodeClassTest)
          .Default(nullptr);
  if (!family || !d.peekType().value_or(kB32).isFloat())
    return false;
  d.takeOneOf({"approx", "full"});
  Mode mode = takeFloatMode(d, d.takeType());
  if (d.peekType() && llvm::is_contained({"add", "sub", "fma"}, d.mnemonic))
    family = decodeMixedPrecision;
  return family(d, mode);
}
