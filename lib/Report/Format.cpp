//===- Format.cpp - Numbers, places and outside text, as views print them -===//

#include "Format.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/NativeFormatting.h"

#include <cmath>

using namespace tf;
using llvm::StringRef;

/// 99.97% must not read as 100%, so rounding stops short of a whole number.
static std::string formatDecimal(double value, int decimals) {
  double scale = std::pow(10, decimals);
  double whole = std::floor(value);
  double steps = std::round((value - whole) * scale);
  if (value != whole)
    steps = std::clamp(steps, 1.0, scale - 1);
  std::string text = std::to_string(int64_t(whole)) + "." +
                     std::to_string(int64_t(scale + steps)).substr(1);
  return StringRef(text).rtrim('0').rtrim('.').str();
}

std::string report::formatBytes(int64_t bytes) {
  constexpr StringRef kUnits[] = {"B",   "KiB", "MiB", "GiB",
                                  "TiB", "PiB", "EiB"};
  constexpr int kUnitBits = 10;
  int unit = bytes > 0 ? llvm::Log2_64(bytes) / kUnitBits : 0;
  return formatDecimal(std::ldexp(double(bytes), -kUnitBits * unit), 1) + " " +
         kUnits[unit].str();
}

std::string report::formatCount(int64_t count) {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::write_integer(os, count, 0, llvm::IntegerStyle::Number);
  return text;
}

std::string report::formatCount(int64_t count, StringRef noun) {
  return formatCount(count) + " " + noun.str() + (count == 1 ? "" : "s");
}

std::string report::formatNumber(double value) {
  return formatDecimal(value, 2);
}

std::string report::formatPercent(double fraction) {
  // A plain product would turn 0.07 into 7.000000000000001.
  return formatDecimal(std::round(fraction * 1e14) / 1e12, 1) + "%";
}

std::string report::formatLocation(const SourceLocation &location) {
  std::string text = location.file;
  if (!text.empty() && location.line) {
    text += ":" + std::to_string(location.line);
    if (location.column)
      text += ":" + std::to_string(location.column);
  }
  return text;
}

std::string report::validUtf8(StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

std::string report::printable(StringRef text) {
  std::string clean = validUtf8(text);
  for (char &c : clean)
    if (llvm::isASCII(c) && !llvm::isPrint(c))
      c = llvm::isSpace(c) ? ' ' : '?';
  return clean;
}
