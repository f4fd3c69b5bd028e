//===- Baseline.cpp - What the gate keeps of a report ---------------------===//

#include "Baseline.h"

#include "Wording.h"

#include "tf/Report/Views.h"
#include "tf/Support/Error.h"
#include "tf/Support/InputText.h"

#include "llvm/Support/JSON.h"

#include <map>

using namespace tf;
using namespace tf::report;
using llvm::StringRef;
namespace json = llvm::json;

namespace {

constexpr size_t kMaxBaselineMiB = 256;
constexpr int kMaxBaselineDepth = 64;

llvm::Expected<json::Value> readJson(StringRef path) {
  auto buffer = readInputFile(path, kMaxBaselineMiB);
  if (!buffer)
    return buffer.takeError();
  StringRef text = (*buffer)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  if (nestsDeeperThan(text, kMaxBaselineDepth))
    return makeError("it nests deeper than {0} levels", kMaxBaselineDepth);
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value)
    return makeError("it is not JSON in UTF-8: {0}",
                     llvm::toString(value.takeError()));
  return value;
}

/// Rounded as readSide rounds it, so that equal figures compare equal.
double storedConflictFactor(const SideFigures &side) {
  return side.perRequest(&Counts::wavefronts).toDouble() /
         side.perRequest(&Counts::idealWavefronts).toDouble();
}

bool readSide(const json::Value &value, Traffic traffic,
              std::optional<Score::Side> &side, json::Path path) {
  json::ObjectMapper object(value, path);
  if (!object)
    return false;
  auto read = [&](llvm::StringLiteral group, llvm::StringLiteral key,
                  auto &number) {
    const json::Value *inner = value.getAsObject()->get(group);
    json::Value missing = nullptr;
    json::ObjectMapper mapper(inner ? *inner : missing, path.field(group));
    return mapper && mapper.map(key, number);
  };
  int64_t requests = 0;
  Score::Side figures;
  double ideal = 1;
  if (!read("total", "requests", requests))
    return false;
  if (isGlobal(traffic)
          ? !read("total", "sectors", figures.total) ||
                !read("per_request", "utilization", figures.quality)
          : !read("total", "wavefronts", figures.total) ||
                !read("per_request", "wavefronts", figures.quality) ||
                !read("per_request", "ideal", ideal))
    return false;
  if (requests > 0 && ideal > 0)
    side = {figures.quality / ideal, figures.total};
  return true;
}

bool readScore(const json::Value &value, Score &score, json::Path path) {
  json::ObjectMapper object(value, path);
  if (!object || !object.map("width_bytes", score.widthBytes) ||
      !object.map("contiguous_and_conflict_free",
                  score.contiguousAndConflictFree))
    return false;
  return llvm::all_of(kAllTraffic, [&](Traffic traffic) {
    StringRef name = trafficName(traffic);
    const json::Value *side = value.getAsObject()->get(name);
    return !side || readSide(*side, traffic, score.sides[size_t(traffic)],
                             path.field(name));
  });
}

} // namespace

namespace tf::report {
// json::ObjectMapper finds this by its argument's namespace.
static bool fromJSON(const json::Value &value, BaselineEntry &entry,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  std::string kind;
  if (!object || !object.map("kind", kind) ||
      !object.mapOptional("kernel", entry.key[0]) ||
      !object.mapOptional("name", entry.key[1]) ||
      !object.mapOptional("source_buffer", entry.key[2]) ||
      !object.mapOptional("destination_buffer", entry.key[3]) ||
      !object.mapOptional("description", entry.description))
    return false;
  if (kind == kindName(Kind::Uncosted))
    return true;
  if (const json::Value *worst = value.getAsObject()->get("worst"))
    return readScore(*worst, entry.score.emplace(), path.field("worst"));
  return readScore(value, entry.score.emplace(), path);
}
} // namespace tf::report

Score report::scoreOf(const Figures &figures, const Target &target) {
  Score score{.widthBytes = figures.widthBytes(),
              .contiguousAndConflictFree = figures.contiguousAndConflictFree};
  for (Traffic traffic : kAllTraffic) {
    const auto &side = figures[traffic];
    if (!side || !side->total.requests)
      continue;
    score.sides[size_t(traffic)] =
        isGlobal(traffic)
            ? Score::Side{side->utilization(target).toDouble(),
                          side->total.sectors}
            : Score::Side{storedConflictFactor(*side), side->total.wavefronts};
  }
  return score;
}

llvm::Expected<std::vector<BaselineEntry>>
report::readBaseline(StringRef path, const Result &result) {
  llvm::Expected<json::Value> value = readJson(path);
  if (!value)
    return value.takeError();
  json::Path::Root root("report");
  json::ObjectMapper object(*value, root);
  int64_t version = 0;
  if (!object || !object.map("format_version", version))
    return root.getError();
  if (version != kJsonFormatVersion)
    return makeError("it has format version {0}, but this build reads version "
                     "{1}; store a new one",
                     version, kJsonFormatVersion);

  std::string target, scope;
  std::vector<BaselineEntry> entries;
  if (!object.map("target", target) || !object.map("scope", scope) ||
      !object.map("transfers", entries))
    return root.getError();
  if (target != result.target->name)
    return makeError("it is for {0}, but this report is for {1}", target,
                     result.target->name);
  if (scope != scopeName(result.scope))
    return makeError(
        "its totals are for a {0}, but this report's are for a {1}", scope,
        scopeName(result.scope));
  return entries;
}

std::vector<const BaselineEntry *>
report::matchBaseline(const Result &result,
                      llvm::ArrayRef<BaselineEntry> baseline) {
  std::vector<const BaselineEntry *> matches(result.transfers.size());
  std::vector<bool> taken(baseline.size());
  // Among transfers of one key, those that have not changed pair up first, so
  // that a new or a moved one does not shift the rest.
  for (bool unchangedOnly : {true, false}) {
    auto identify = [&](const TransferKey &key, std::optional<Score> score) {
      if (!unchangedOnly)
        score.reset();
      return std::pair(key, score);
    };
    std::multimap<std::pair<TransferKey, std::optional<Score>>, size_t> waiting;
    for (auto [index, entry] : llvm::enumerate(baseline))
      if (!taken[index])
        waiting.emplace(identify(entry.key, entry.score), index);

    for (auto [transfer, match] : llvm::zip_equal(result.transfers, matches)) {
      if (match)
        continue;
      const Figures *figures = judgedFigures(transfer.efficiency);
      auto identity =
          identify({validUtf8(transfer.kernel), validUtf8(transfer.name),
                    validUtf8(transfer.sourceBuffer),
                    validUtf8(transfer.destinationBuffer)},
                   figures ? std::optional(scoreOf(*figures, *result.target))
                           : std::nullopt);
      auto first = waiting.lower_bound(identity);
      if (first == waiting.end() || first->first != identity)
        continue;
      match = &baseline[first->second];
      taken[first->second] = true;
      waiting.erase(first);
    }
  }
  return matches;
}
