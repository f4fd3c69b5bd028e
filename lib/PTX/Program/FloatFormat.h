//===- FloatFormat.h - Floating-point formats, by way of double -----------===//
//
// APFloat would do, but it is too slow for kernels that convert whole tensors,
// and it knows neither PTX's saturation nor its NaNs.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LIB_PTX_PROGRAM_FLOATFORMAT_H
#define TF_LIB_PTX_PROGRAM_FLOATFORMAT_H

#include "tf/PTX/Module.h"

namespace tf::ptx {

enum class Rounding : uint8_t {
  NearestEven,
  TowardZero,
  Down,
  Up,
  NearestAway
};

/// Exact. Bits above the format are ignored.
double toDouble(Type::Class format, uint64_t bits);

/// Rounds once. With `saturateFinite`, or in a format with no infinity, what is
/// too large gives the largest finite value. A NaN gives PTX's canonical one.
uint64_t fromDouble(Type::Class format, double value, Rounding rounding,
                    bool saturateFinite = false);

/// `exact` plus a remainder below its last place, rounded to odd: rounding the
/// result to a narrower format is the same as rounding the true value once.
double roundToOdd(double exact, double remainder);

} // namespace tf::ptx

#endif // TF_LIB_PTX_PROGRAM_FLOATFORMAT_H
