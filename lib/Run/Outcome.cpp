//===- Outcome.cpp - What a run found, as text and as JSON ----------------===//

#include "tf/Run/Outcome.h"

#include "tf/Report/Views.h"

using namespace tf;
using llvm::formatv;
using llvm::StringRef;
namespace json = llvm::json;

namespace {

std::string deviceName(const RunOptions &options) {
  return options.gpu ? options.gpu->name() : "CPU";
}

std::pair<StringRef, int64_t> costOf(Traffic traffic, const Counts &counts) {
  if (isGlobal(traffic))
    return {"sectors", counts.sectors};
  return {"wavefronts", counts.wavefronts};
}

std::string describe(const Verification &verification) {
  std::string text = "every buffer equals that of the plainest lowering";
  if (verification.againstLayouts)
    text = formatv("{0} elements written as {1}, and no other byte changed",
                   verification.writtenElements,
                   verification.againstRequestedCopy
                       ? "the copy that was asked for says"
                       : "the layouts say");
  if (verification.againstOtherForm)
    text += "; every buffer equals that of the other form";
  if (verification.withinRounding)
    text += "; sums of atomics agree only to within rounding";
  return text;
}

void addVerification(json::Object &object, const Verification &verification) {
  object["verified_against"] =
      verification.againstRequestedCopy ? "requested_copy"
      : verification.againstLayouts     ? "layouts"
                                        : "plainest_lowering";
  object["equals_other_form"] = verification.againstOtherForm;
  object["within_rounding"] = verification.withinRounding;
}

json::Value reportOf(const Result &result) {
  std::string text;
  llvm::raw_string_ostream os(text);
  printJsonReport(os, result);
  return llvm::cantFail(json::parse(text));
}

json::Object countsOf(const ptx::Execution &execution) {
  json::Object object;
  for (Traffic traffic : kAllTraffic) {
    Counts counts = execution.total(traffic);
    auto [unit, cost] = costOf(traffic, counts);
    object[trafficName(traffic)] =
        json::Object{{"requests", counts.requests}, {unit, cost}};
  }
  for (const auto &[name, requests] : execution.uncostedRequests)
    object[name] = json::Object{{"requests", requests}};
  return object;
}

} // namespace

void tf::printOutcome(llvm::raw_ostream &os, const RunOutcome &outcome,
                      const RunOptions &options) {
  const runtime::Signature &launch = outcome.kernel.signature;
  os << formatv("{0} on the {1}: {2}, grid {3:$[x]}, block {4:$[x]}, {5} B "
                "shared\n",
                launch.kernel, deviceName(options), outcome.kernel.target->name,
                llvm::iterator_range(launch.grid),
                llvm::iterator_range(launch.block), launch.sharedBytes);
  if (outcome.verified)
    os << "  verified: " << describe(*outcome.verified) << '\n';
  else if (options.verify && !outcome.fault)
    os << "  no result to compare: the kernel ran with no fault, and changed "
          "no buffer\n";
  if (const auto &verified = outcome.verified;
      verified && !verified->againstRequestedCopy &&
      !verified->againstOtherForm &&
      verified->writtenElements < verified->outputElements)
    os << formatv("  not checked: whether it should write more of the {0} "
                  "elements of its outputs\n",
                  verified->outputElements);
  if (const auto &timing = outcome.timing)
    os << formatv("  time: {0:f2} us (median of {1} replays of {2} launches; "
                  "{3:f2} to {4:f2})\n",
                  timing->medianMicroseconds, options.timing->replays,
                  timing->launches, timing->fastestMicroseconds,
                  timing->slowestMicroseconds);
  if (!outcome.execution)
    return;
  for (Traffic traffic : kAllTraffic) {
    Counts counts = outcome.execution->total(traffic);
    auto [unit, cost] = costOf(traffic, counts);
    if (counts.requests)
      os << formatv("  {0}: {1} requests, {2} {3}\n", trafficName(traffic),
                    counts.requests, cost, unit);
  }
  for (const auto &[name, requests] : outcome.execution->uncostedRequests)
    os << formatv("  {0}: {1} requests, not costed\n", name, requests);
}

json::Object tf::toJson(const RunOutcome &outcome, const RunOptions &options) {
  const runtime::Signature &launch = outcome.kernel.signature;
  json::Object object{{"device", deviceName(options)},
                      {"target", outcome.kernel.target->name},
                      {"grid", json::Array(launch.grid)},
                      {"block", json::Array(launch.block)},
                      {"shared_bytes", launch.sharedBytes},
                      {"report", reportOf(outcome.kernel.report)}};
  if (outcome.verified)
    addVerification(object, *outcome.verified);
  if (const auto &timing = outcome.timing)
    object["time_us"] = json::Object{{"median", timing->medianMicroseconds},
                                     {"fastest", timing->fastestMicroseconds},
                                     {"slowest", timing->slowestMicroseconds},
                                     {"launches", timing->launches}};
  if (outcome.execution)
    object["counts"] = countsOf(*outcome.execution);
  return object;
}
