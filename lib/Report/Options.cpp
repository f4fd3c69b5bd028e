//===- Options.cpp - Reading the flags of reports and the gate ------------===//

#include "tf/Report/Options.h"

#include "tf/Support/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace tf;
using llvm::StringRef;

namespace {

/// Reads a decimal number exactly, with `unit` after it or not.
std::optional<Ratio> parseDecimal(StringRef text, StringRef unit) {
  constexpr size_t kMaxDecimals = 16;
  text = text.trim();
  text.consume_back_insensitive(unit);
  auto [whole, decimals] = text.rtrim().split('.');
  decimals = decimals.take_front(kMaxDecimals);
  std::string digits = (whole + decimals).str();
  Ratio ratio{0, 1};
  if (!llvm::all_of(digits, llvm::isDigit) ||
      !llvm::to_integer(digits, ratio.numerator, 10))
    return std::nullopt;
  for (size_t i = 0; i < decimals.size(); ++i)
    ratio.denominator *= 10;
  return ratio;
}

llvm::Error parseWidth(StringRef text, GateOptions &options) {
  std::optional<Ratio> bytes = parseDecimal(text, "B");
  if (!bytes || bytes->denominator != 1 || !llvm::isInt<32>(bytes->numerator))
    return makeError("min-width is a number of bytes, such as 16, not '{0}'",
                     text);
  options.minWidthBytes = bytes->numerator;
  return llvm::Error::success();
}

llvm::Error parseUtilization(StringRef text, GateOptions &options) {
  std::optional<Ratio> fraction = parseDecimal(text, "%");
  if (fraction && text.contains('%'))
    fraction->denominator *= 100;
  if (!fraction || *fraction > Ratio{1, 1})
    return makeError("min-utilization is from 0 to 1, or from 0% to 100% with "
                     "the sign, not '{0}'",
                     text);
  options.minUtilization = fraction;
  return llvm::Error::success();
}

llvm::Error parseConflicts(StringRef text, GateOptions &options) {
  std::optional<Ratio> factor = parseDecimal(text, "x");
  if (!factor || *factor < Ratio{1, 1})
    return makeError("max-conflicts is wavefronts over their ideal, from 1 (no "
                     "conflict) upwards, not '{0}'",
                     text);
  options.maxConflicts = factor;
  return llvm::Error::success();
}

llvm::Error parseBaseline(StringRef text, GateOptions &options) {
  options.baselineFile = text;
  return llvm::Error::success();
}

llvm::Error parseWaivers(StringRef text, GateOptions &options) {
  constexpr std::pair<StringRef, bool Waivers::*> kWaivers[] = {
      {"open-split", &Waivers::openSplit},
      {"estimate", &Waivers::estimate},
      {"uncosted", &Waivers::uncosted},
      {"choice", &Waivers::choice},
      {"new", &Waivers::newTransfer}};
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(text, words, ", \t\r\n");
  for (StringRef word : words) {
    std::string wanted = word.lower();
    llvm::replace(wanted, '_', '-');
    bool known = false;
    for (auto [name, waiver] : kWaivers)
      if (wanted == name || wanted == "all")
        known = options.waivers.*waiver = true;
    if (!known)
      return makeError("cannot waive '{0}'; there are open-split, estimate, "
                       "uncosted, choice, new and all",
                       word);
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<ReportFormat> tf::parseReportFormat(StringRef text) {
  auto format = llvm::StringSwitch<std::optional<ReportFormat>>(text.trim())
                    .CaseLower("text", ReportFormat::Text)
                    .CaseLower("json", ReportFormat::Json)
                    .CaseLower("html", ReportFormat::Html)
                    .CaseLower("none", ReportFormat::None)
                    .Default(std::nullopt);
  if (!format)
    return makeError(
        "unknown report format '{0}'; there are text, json, html and none",
        text);
  return *format;
}

llvm::Expected<GateOptions> tf::parseGateFlags(const GateFlags &flags) {
  GateOptions options;
  for (auto [name, text, parse] :
       {std::tuple("min-width", &flags.minWidth, &parseWidth),
        std::tuple("min-utilization", &flags.minUtilization, &parseUtilization),
        std::tuple("max-conflicts", &flags.maxConflicts, &parseConflicts),
        std::tuple("baseline", &flags.baseline, &parseBaseline)}) {
    if (!*text)
      continue;
    if (StringRef(**text).trim().empty())
      return makeError("{0} is empty; give it a value, or leave it out", name);
    if (llvm::Error error = parse(**text, options))
      return error;
  }
  if (llvm::Error error = parseWaivers(flags.waive, options))
    return error;
  for (StringRef name : llvm::split(flags.excuse, ','))
    if (!name.trim().empty())
      options.excusedNames.emplace_back(name.trim());
  return options;
}
