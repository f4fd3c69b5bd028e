//===- Baseline.cpp - What the gate keeps of a report ---------------------===//

#include "Baseline.h"

#include "Wording.h"

#include "tf/Report/Views.h"
#include "tf/Support/Error.h"
#include "tf/Support/InputText.h"

#include "llvm/Support/JSON.h"

#include <limits>
#include <map>

using namespace tf;
using namespace tf::report;
using llvm::StringRef;
namespace json = llvm::json;

namespace {

constexpr size_t kMaxBaselineMiB = 256;
constexpr int kMaxBaselineDepth = 64;

llvm::Expected<json::Value> readJson(StringRef path) {
  auto buffer = readInputText(path, kMaxBaselineMiB);
  if (!buffer)
    return buffer.takeError();
  StringRef text = (*buffer)->getBuffer();
  if (nestsDeeperThan(text, kMaxBaselineDepth))
    return makeError("it nests deeper than {0} levels", kMaxBaselineDepth);
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value)
    return makeError("it is not JSON: {0}", llvm::toString(value.takeError()));
  return value;
}

/// Rounded as readSide rounds it, so that equal figures compare equal.
double storedConflictFactor(const SideFigures &side) {
  return side.perRequest(&Counts::wavefronts).toDouble() /
         side.perRequest(&Counts::idealWavefronts).toDouble();
}

bool readSide(const json::Value &value, Traffic traffic,
              std::optional<Score::SideScore> &side, json::Path path) {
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
  Score::SideScore figures;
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
    side = {figures.quality / ideal, figures.total, requests};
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

Score scoreOf(const Figures &figures, const Target &target) {
  Score score{.widthBytes = figures.widthBytes(),
              .contiguousAndConflictFree = figures.contiguousAndConflictFree};
  for (Traffic traffic : kAllTraffic) {
    const auto &side = figures[traffic];
    if (!side || !side->total.requests)
      continue;
    const Counts &total = side->total;
    score.sides[size_t(traffic)] =
        isGlobal(traffic)
            ? Score::SideScore{side->utilization(target).toDouble(),
                               total.sectors, total.requests}
            : Score::SideScore{storedConflictFactor(*side), total.wavefronts,
                               total.requests};
  }
  return score;
}

} // namespace

namespace tf::report {
// json::ObjectMapper finds this by its argument's namespace.
static bool fromJSON(const json::Value &value, BaselineEntry &entry,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  std::string kind;
  std::vector<std::string> boundBy;
  if (!object || !object.map("kind", kind) ||
      !object.mapOptional("kernel", entry.key[0]) ||
      !object.mapOptional("name", entry.key[1]) ||
      !object.mapOptional("source_buffer", entry.key[2]) ||
      !object.mapOptional("destination_buffer", entry.key[3]) ||
      !object.mapOptional("description", entry.description) ||
      !object.mapOptional("instruction", entry.instruction) ||
      !object.map("executions_per_launch", entry.executionsPerLaunch) ||
      !object.map("static_trips", entry.staticTrips) ||
      !object.mapOptional("bound_by", boundBy) ||
      !object.mapOptional("notes", entry.notes))
    return false;
  entry.hasOpenSplit = llvm::is_contained(boundBy, "open_split");
  if (kind == kindName(Kind::Uncosted))
    return true;
  const json::Value *worst = value.getAsObject()->get("worst");
  entry.hasWorstCase = worst != nullptr;
  if (!readScore(worst ? *worst : value, entry.score.emplace(),
                 worst ? path.field("worst") : path))
    return false;
  entry.isEstimate = kind == kindName(Kind::Estimate);
  if (entry.isEstimate && *entry.score == Score())
    entry.score.reset();
  return true;
}
} // namespace tf::report

void Score::addTraffic(const Score &other) {
  auto add = [](int64_t &sum, int64_t term) {
    if (llvm::AddOverflow(sum, term, sum))
      sum = std::numeric_limits<int64_t>::max();
  };
  for (auto [sum, side] : llvm::zip_equal(sides, other.sides)) {
    if (!side)
      continue;
    sum = sum.value_or(SideScore());
    add(sum->total, side->total);
    add(sum->requests, side->requests);
  }
}

BaselineEntry report::entryOf(const TransferResult &transfer,
                              const Target &target) {
  const Efficiency &efficiency = transfer.efficiency;
  const auto *bound = std::get_if<Bound>(&efficiency);
  BaselineEntry entry{.key = {validUtf8(transfer.kernel),
                              validUtf8(transfer.name),
                              validUtf8(transfer.sourceBuffer),
                              validUtf8(transfer.destinationBuffer)},
                      .description = validUtf8(transfer.description),
                      .instruction = validUtf8(transfer.instruction),
                      .executionsPerLaunch = transfer.executionsPerLaunch,
                      .staticTrips = transfer.staticTrips,
                      .hasOpenSplit = bound && bound->openSplit,
                      .hasWorstCase = bound && bound->worst,
                      .choiceLeftToUs = transfer.choiceLeftToUs,
                      .notes = transfer.notes};
  if (const Figures *figures = judgedFigures(efficiency);
      figures && !isUncounted(efficiency))
    entry.score = scoreOf(*figures, target);
  return entry;
}

llvm::Expected<Baseline> report::readBaseline(StringRef path,
                                              const Result &result) {
  llvm::Expected<json::Value> value = readJson(path);
  if (!value)
    return value.takeError();
  json::Path::Root root("report");
  json::ObjectMapper object(*value, root);
  int64_t version = 0;
  Baseline baseline;
  if (!object || !object.map("format_version", version) ||
      !object.mapOptional("model_version", baseline.modelVersion))
    return root.getError();
  if (version != kJsonFormatVersion)
    return makeError("it has format version {0}, but this build reads version "
                     "{1}; store a new one",
                     version, kJsonFormatVersion);
  if (baseline.modelVersion < kFirstModelVersion ||
      baseline.modelVersion > kModelVersion)
    return makeError("it has model version {0}, but this build knows {1} to "
                     "{2}; store a new one",
                     baseline.modelVersion, kFirstModelVersion, kModelVersion);

  std::string target, scope;
  if (!object.map("target", target) || !object.map("scope", scope) ||
      !object.map("transfers", baseline.entries))
    return root.getError();
  if (target != result.target->name)
    return makeError("it is for {0}, but this report is for {1}", target,
                     result.target->name);
  if (scope != scopeName(result.scope))
    return makeError(
        "its totals are for a {0}, but this report's are for a {1}", scope,
        scopeName(result.scope));
  if (baseline.modelVersion > kFirstModelVersion)
    for (BaselineEntry &entry : baseline.entries)
      entry.staticTrips = entry.staticTrips.value_or(1);
  return baseline;
}

std::vector<const BaselineEntry *>
report::matchBaseline(llvm::ArrayRef<BaselineEntry> current,
                      const Baseline &baseline) {
  // Among transfers of one key, the most alike pair up first, so that a new or
  // a moved one does not shift the rest.
  enum Likeness : uint8_t { Trips, Figures, Width, Tile, Instruction, Key };
  auto identify = [](const BaselineEntry &entry, Likeness likeness) {
    return std::tuple(
        entry.key,
        likeness <= Instruction ? StringRef(entry.instruction) : StringRef(),
        likeness <= Tile ? StringRef(entry.description) : StringRef(),
        likeness <= Width && entry.score ? entry.score->widthBytes : 0,
        likeness <= Figures ? entry.score : std::nullopt,
        likeness <= Trips
            ? entry.executionsPerLaunch.value_or(entry.staticTrips.value_or(1))
            : 0);
  };
  std::vector<const BaselineEntry *> matches(current.size());
  std::vector<bool> taken(baseline.entries.size());
  for (Likeness likeness : {Trips, Figures, Width, Tile, Instruction, Key}) {
    std::multimap<decltype(identify(current[0], likeness)), size_t> waiting;
    for (auto [index, entry] : llvm::enumerate(baseline.entries))
      if (!taken[index])
        waiting.emplace(identify(entry, likeness), index);

    for (auto [entry, match] : llvm::zip_equal(current, matches)) {
      if (match)
        continue;
      auto identity = identify(entry, likeness);
      auto first = waiting.lower_bound(identity);
      if (first == waiting.end() || first->first != identity)
        continue;
      match = &baseline.entries[first->second];
      taken[first->second] = true;
      waiting.erase(first);
    }
  }
  return matches;
}
