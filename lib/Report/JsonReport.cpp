//===- JsonReport.cpp - The report for scripts ----------------------------===//

#include "Annotations.h"
#include "Wording.h"

#include "tf/Report/Views.h"

#include "llvm/Support/JSON.h"

#include <charconv>

using namespace tf;
using namespace tf::report;
using llvm::StringRef;

namespace {

class JsonWriter {
public:
  JsonWriter(llvm::raw_ostream &os, const Target &target)
      : json(os, /*IndentSize=*/2), target(target) {}

  void writeResult(const Result &result, const Annotations &annotations) {
    json.object([&] {
      json.attribute("format_version", kJsonFormatVersion);
      json.attribute("model_version", kModelVersion);
      json.attribute("target", target.name);
      json.attribute("scope", scopeName(result.scope));
      json.attributeArray("transfers", [&] {
        for (auto [transfer, excuse] :
             llvm::zip_equal(result.transfers, annotations.excuses))
          json.object([&] { writeTransfer(transfer, excuse); });
      });
      writeTotals("totals", sumTotals(result));
      if (std::optional<Totals> launch = sumLaunchTotals(result))
        writeTotals("launch_totals", *launch);
      writeNotes(annotations.notes);
    });
  }

private:
  void writeText(StringRef key, StringRef text) {
    if (!text.empty())
      json.attribute(key, validUtf8(text));
  }

  /// In the fewest digits that read back as the same double.
  void writeRatio(StringRef key, Ratio ratio) {
    std::array<char, 32> digits;
    char *end =
        std::to_chars(digits.begin(), digits.end(), ratio.toDouble()).ptr;
    json.attributeBegin(key);
    json.rawValue(StringRef(digits.data(), end - digits.data()));
    json.attributeEnd();
  }

  void writeNotes(llvm::ArrayRef<std::string> notes) {
    json.attributeArray("notes", [&] {
      for (const std::string &note : notes)
        json.value(validUtf8(note));
    });
  }

  void writeCounts(Traffic traffic, const Counts &counts) {
    json.attribute("requests", counts.requests);
    if (isGlobal(traffic))
      json.attribute("sectors", counts.sectors);
    else
      json.attribute("wavefronts", counts.wavefronts);
  }

  void writePerRequest(Traffic traffic, const SideFigures &side) {
    if (!isGlobal(traffic)) {
      writeRatio("wavefronts", side.perRequest(&Counts::wavefronts));
      writeRatio("ideal", side.perRequest(&Counts::idealWavefronts));
      return;
    }
    writeRatio("sectors", side.perRequest(&Counts::sectors));
    if (side.bypassesL1)
      writeRatio("l2_sectors", side.perRequest(&Counts::fetchedSectors));
    writeRatio("utilization", side.utilization(target));
    if (std::optional<Ratio> best = limitedUtilization(side, target))
      writeRatio("best_utilization", *best);
  }

  void writeSide(Traffic traffic, const SideFigures &side) {
    json.attribute("basis", basisName(basisOf(target, traffic)));
    json.attribute("width_bytes", side.widthBytes);
    json.attributeObject("per_request",
                         [&] { writePerRequest(traffic, side); });
    json.attributeObject("total", [&] {
      writeCounts(traffic, side.total);
      if (side.bypassesL1)
        json.attribute("l2_sectors", side.total.fetchedSectors);
    });
  }

  void writeFigures(const Figures &figures) {
    json.attribute("width_bytes", figures.widthBytes());
    for (Traffic traffic : kAllTraffic)
      if (const auto &side = figures[traffic])
        json.attributeObject(trafficName(traffic),
                             [&] { writeSide(traffic, *side); });
    if (figures.contiguousAndConflictFree)
      json.attribute("contiguous_and_conflict_free",
                     *figures.contiguousAndConflictFree);
  }

  void writeBoundCauses(const Bound &bound) {
    json.attributeArray("bound_by", [&] {
      if (bound.openSplit)
        json.value("open_split");
      if (!bound.runTimeValues.empty())
        json.value("run_time_values");
    });
    if (bound.openSplit)
      json.attribute("attained_by_one_split", bound.attainedByOneSplit);
    writeText("run_time_values", bound.runTimeValues);
  }

  void writeEfficiency(const Efficiency &efficiency) {
    json.attribute("kind", kindName(kindOf(efficiency)));
    if (const auto *bound = std::get_if<Bound>(&efficiency))
      writeBoundCauses(*bound);
    if (const auto *estimate = std::get_if<Estimate>(&efficiency))
      writeText("reason", estimate->reason);
    if (const auto *uncosted = std::get_if<Uncosted>(&efficiency))
      writeText("reason", uncosted->reason);
    if (const Figures *leading = leadingFigures(efficiency))
      writeFigures(*leading);
    if (const Figures *worst = worstFigures(efficiency))
      json.attributeObject("worst", [&] { writeFigures(*worst); });
  }

  void writeCauses(llvm::ArrayRef<Cause> causes) {
    if (!causes.empty())
      writeText("limited_by", causes.front().text);
    json.attributeArray("causes", [&] {
      for (const Cause &cause : causes)
        json.object([&] {
          json.attribute("figure", figureName(cause.figure));
          writeText("text", cause.text);
        });
    });
  }

  void writeRoutes(const TransferResult &transfer) {
    if (const auto &exchange = transfer.exchange)
      json.attributeObject("exchange", [&] {
        json.attribute("route", exchange->route);
        json.attribute("shuffles", exchange->shuffles);
        json.attribute("barriers", exchange->barriers);
        json.attribute("scratch_bytes", exchange->scratchBytes);
      });
    if (const auto &tma = transfer.tma)
      json.attributeObject("tma", [&] {
        json.attribute("eligible", tma->eligible);
        writeText("reason", tma->reason);
      });
  }

  void writeAlternatives(llvm::ArrayRef<Alternative> alternatives) {
    json.attributeArray("alternatives", [&] {
      for (const Alternative &alternative : alternatives)
        json.object([&] {
          writeText("via", alternative.via);
          json.attribute("width", alternative.widthBytes);
          writeEfficiency(alternative.efficiency);
        });
    });
  }

  void writeRepair(const Repair &repair) {
    json.attribute("change", repairKindName(repair.kind));
    writeText("summary", repair.summary);
    for (const auto &[flag, value] : repair.flags)
      writeText(flag, value);
    json.attributeObject("price", [&] {
      json.attribute("shared_bytes", repair.sharedBytes);
      json.attribute("registers", repair.registers);
      json.attribute("barriers", repair.barriers);
    });
    json.attributeObject("after", [&] {
      writeText("instruction", repair.instruction);
      writeEfficiency(repair.after);
    });
  }

  void writeTransfer(const TransferResult &transfer, StringRef excuse) {
    json.attribute("location", validUtf8(formatLocation(transfer.location)));
    if (!transfer.callStack.empty())
      json.attributeArray("call_stack", [&] {
        for (const SourceLocation &caller : transfer.callStack)
          json.value(validUtf8(formatLocation(caller)));
      });
    writeText("kernel", transfer.kernel);
    writeText("name", transfer.name);
    writeText("source_buffer", transfer.sourceBuffer);
    writeText("destination_buffer", transfer.destinationBuffer);
    writeText("description", transfer.description);
    writeText("instruction", transfer.instruction);
    writeEfficiency(transfer.efficiency);
    if (transfer.executionsPerLaunch)
      json.attribute("executions_per_launch", *transfer.executionsPerLaunch);
    if (transfer.staticTrips != 1)
      json.attribute("static_trips", transfer.staticTrips);
    writeText("excused", excuse);
    writeRoutes(transfer);
    writeCauses(transfer.causes);
    if (transfer.choiceLeftToUs)
      json.attribute("chosen_by_tileferry", true);
    if (transfer.choiceLeftToUs || !transfer.alternatives.empty())
      writeAlternatives(transfer.alternatives);
    json.attributeArray("repairs", [&] {
      for (const Repair &repair : transfer.repairs)
        json.object([&] { writeRepair(repair); });
    });
    writeNotes(transfer.notes);
  }

  void writeSums(const TrafficSums &sums) {
    for (Traffic traffic : kAllTraffic) {
      if (traffic == Traffic::AsyncSharedStore && !sums[traffic].requests)
        continue;
      json.attributeObject(trafficName(traffic), [&] {
        writeCounts(traffic, sums[traffic]);
        if (traffic == Traffic::GlobalLoad && sums.bypassingLoads.requests)
          json.attribute("l2_sectors", sums.bypassingLoads.fetchedSectors);
      });
    }
  }

  void writeTotals(StringRef key, const Totals &totals) {
    json.attributeObject(key, [&] {
      json.attribute("kind", kindName(totals.kind));
      writeSums(totals.leading);
      if (totals.worst)
        json.attributeObject("worst", [&] { writeSums(*totals.worst); });
      if (totals.uncostedTransfers)
        json.attribute("uncosted_transfers", totals.uncostedTransfers);
    });
  }

  llvm::json::OStream json;
  const Target &target;
};

} // namespace

void tf::printJsonReport(llvm::raw_ostream &os, const Result &result) {
  printJson(os, result, annotate(result));
}

void report::printJson(llvm::raw_ostream &os, const Result &result,
                       const Annotations &annotations) {
  JsonWriter(os, *result.target).writeResult(result, annotations);
  os << '\n';
}
