//===- TextReport.cpp - The report for a terminal -------------------------===//

#include "Annotations.h"
#include "Pictures.h"
#include "SourceLines.h"
#include "Wording.h"

#include "tf/Report/Views.h"

#include "llvm/Support/Format.h"

using namespace tf;
using namespace tf::report;
using llvm::raw_ostream;
using llvm::StringRef;

namespace {

/// The length of the longest name of a traffic.
constexpr unsigned kTrafficColumns = StringRef("async shared store").size();

void printColored(raw_ostream &os, raw_ostream::Colors color, StringRef text) {
  os.changeColor(color, /*Bold=*/true) << text;
  os.resetColor();
}

void printBold(raw_ostream &os, StringRef text) {
  printColored(os, raw_ostream::SAVEDCOLOR, text);
}

void printSummary(raw_ostream &os, const Result &result, const Ranking &ranking,
                  const Annotations &annotations) {
  std::vector<SummaryRow> rows{summaryHeader(ranking)};
  for (const RankedTransfer &ranked : ranking.transfers)
    rows.push_back(
        summaryRow(result, ranked, !annotations.excuses[ranked.index].empty()));
  std::array<size_t, std::tuple_size_v<SummaryRow> - 1> widths{};
  for (const SummaryRow &row : rows)
    for (auto [width, cell] : llvm::zip_first(widths, row))
      width = std::max(width, cell.size());

  os << '\n';
  for (auto [rank, row] : llvm::enumerate(rows)) {
    std::string figures;
    for (auto [width, cell] : llvm::zip_first(widths, row))
      figures.append(2 + width - cell.size(), ' ').append(cell);
    if (rank && int64_t(rank) <= ranking.fallingShort)
      printColored(os, raw_ostream::RED, figures);
    else
      os << figures;
    os << "  " << row.back() << '\n';
  }
}

void printTotals(raw_ostream &os, const Result &result) {
  for (const TotalsSection &section : totalsSectionsOf(result)) {
    os << '\n' << section.title << ":\n";
    for (const auto &[traffic, counts] : section.lines)
      os << "  " << llvm::left_justify(traffic, kTrafficColumns) << "  "
         << counts << '\n';
  }
}

void printFigures(raw_ostream &os, StringRef kind, const Figures &figures,
                  const Target &target) {
  printBold(os.indent(4), kind);
  os << ": " << describeWidth(figures) << '\n';
  for (Traffic traffic : kAllTraffic) {
    const auto &side = figures[traffic];
    if (!side)
      continue;
    os.indent(6) << llvm::left_justify(trafficWords(traffic), kTrafficColumns)
                 << "  " << describeRequest(traffic, *side, target) << '\n';
    os.indent(8 + kTrafficColumns)
        << "in all " << describeCounts(traffic, side->total) << "; "
        << side->widthBytes << " B a lane; rule "
        << basisName(basisOf(target, traffic)) << '\n';
  }
}

void printDetail(raw_ostream &os, const Result &result, size_t index,
                 StringRef excuse, SourceLines &sources) {
  const TransferResult &transfer = result.transfers[index];
  printBold(os << '\n',
            "#" + std::to_string(index + 1) + " " + describeTransfer(transfer));
  os << '\n';
  if (std::string line = sources.lineAt(transfer.location); !line.empty())
    os.indent(4) << transfer.location.line << " | " << line << '\n';
  if (std::string how = describeExecution(transfer); !how.empty())
    os.indent(4) << how << '\n';
  for (auto [kind, figures] : casesOf(transfer.efficiency))
    printFigures(os, kind, *figures, *result.target);
  for (const auto &[label, text] :
       remarksOf(transfer, excuse, *result.target)) {
    printColored(os.indent(4), raw_ostream::CYAN, printable(label));
    os << ": " << printable(text) << '\n';
  }
}

} // namespace

void tf::printTextReport(raw_ostream &os, const Result &result, bool pictures) {
  printText(os, result, annotate(result), pictures);
}

void report::printText(raw_ostream &os, const Result &result,
                       const Annotations &annotations, bool pictures) {
  Ranking ranking = rankByWaste(result);
  printBold(os, describeResult(result, ranking));
  os << '\n';
  if (!result.transfers.empty())
    printSummary(os, result, ranking, annotations);
  printTotals(os, result);
  if (!annotations.notes.empty())
    os << '\n';
  for (const std::string &note : annotations.notes)
    os << "note: " << printable(note) << '\n';

  SourceLines sources;
  for (const RankedTransfer &ranked : ranking.transfers) {
    printDetail(os, result, ranked.index, annotations.excuses[ranked.index],
                sources);
    if (pictures)
      printTextPictures(os, result.transfers[ranked.index], *result.target);
  }
}
