//===- HtmlReport.cpp - The report for a browser --------------------------===//

#include "Annotations.h"
#include "Pictures.h"
#include "SourceLines.h"
#include "Wording.h"

#include "tf/Report/Views.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using namespace tf::report;
using llvm::formatv;
using llvm::raw_ostream;
using llvm::StringRef;

namespace {

/// More would make a page that browsers are slow to open.
constexpr size_t kMaxPicturedTransfers = 50;

constexpr StringRef kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>TileFerry report</title>
<style>
:root { color-scheme: light dark;
  --page: #fff; --ink: #1b1f24; --dim: #59636e; --rule: #d5dae0;
  --panel: #f3f5f7; --bad: #c4202c; --wash: #fde9ea; --link: #0b5cc4; }
@media (prefers-color-scheme: dark) { :root {
  --page: #12161b; --ink: #e3e8ee; --dim: #98a3af; --rule: #343c45;
  --panel: #1c222a; --bad: #ff7b80; --wash: #3a1c20; --link: #6cb0ff; } }
body { max-width: 62rem; margin: 0 auto; padding: 1.5rem 1rem;
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere;
  background: var(--page); color: var(--ink); }
h1 { font-size: 1.4rem; } h2 { font-size: 1.1rem; margin-bottom: .3rem; }
h3 { font-size: 1rem; margin: 1rem 0 .2rem; }
h3::first-letter, figcaption::first-letter { text-transform: uppercase; }
a { color: var(--link); }
section { margin-top: 2rem; border-top: 2px solid var(--rule); }
p, dl { margin: .4rem 0; }
pre { padding: .5rem .7rem; background: var(--panel); white-space: pre-wrap; }
table { display: block; overflow-x: auto; border-collapse: collapse;
  font-variant-numeric: tabular-nums; }
th, td { padding: .25rem 1.1rem .25rem 0; text-align: left; vertical-align: top;
  white-space: nowrap; border-bottom: 1px solid var(--rule); }
#summary td:last-child { white-space: normal; min-width: 18rem; }
th, dt, figcaption, .dim { color: var(--dim); font-weight: 400; }
.short td:nth-child(2) { color: var(--bad); font-weight: 600; }
dl { display: grid; grid-template-columns: fit-content(35%) 1fr; gap: .2rem 1rem; }
dd { margin: 0; }
figure { margin: 1.3rem 0; }
figcaption { margin-bottom: .4rem; font-size: .9rem; }
figcaption b { color: var(--ink); }
figure svg { max-width: 100%; height: auto; }
rect { stroke: var(--page); stroke-width: .75; }
text { font-size: 11px; fill: var(--dim); pointer-events: none; }
.middle, .lane { text-anchor: middle; }
.lane { font-size: 10px; fill: #111; }
.bad { fill: var(--bad); }
.pale { fill-opacity: .45; }
.idle { fill: var(--panel); }
.waste { fill: url(#hatch); }
.frame { fill: none; stroke: var(--dim); stroke-width: 1; }
)";

constexpr StringRef kHatch = R"svg(</style></head><body>
<svg width="0" height="0" aria-hidden="true" style="position:absolute">
<pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse"
 patternTransform="rotate(45)"><path d="M0 0h6v6H0z" fill="var(--wash)"/>
<path d="M0 0h1.2v6H0z" fill="var(--bad)"/></pattern></svg>
)svg";

constexpr StringRef kTail = R"js(<script>
document.addEventListener("mouseover", ({target}) => {
  for (const lit of document.querySelectorAll(".lit"))
    lit.classList.remove("lit");
  const lane = target.classList[0];
  if (/^l\d+$/.test(lane))
    for (const box of target.closest("section").querySelectorAll("." + lane))
      box.classList.add("lit");
});
</script></body></html>
)js";

/// Text that goes into the page as text.
struct Escaped {
  StringRef text;
};
raw_ostream &operator<<(raw_ostream &os, Escaped escaped) {
  llvm::printHTMLEscaped(printable(escaped.text), os);
  return os;
}

/// Hues rise with the lane and leave red to waste. Neighbours differ in tone.
void printLaneColors(raw_ostream &os) {
  for (int lane = 0; lane < kWarpLanes; ++lane)
    os << formatv(".l{0} {{ fill: hsl({1} 75% {2}%); }\n", lane, 40 + 8 * lane,
                  lane % 2 ? 80 : 68);
  os << ".lit { fill: #fff; fill-opacity: 1; stroke: var(--link); "
        "stroke-width: 2; }\n";
}

void printRemarks(raw_ostream &os, llvm::ArrayRef<Remark> remarks) {
  os << "<dl>";
  for (const auto &[label, text] : remarks)
    os << "<dt>" << Escaped{label} << "</dt><dd>" << Escaped{text} << "</dd>";
  os << "</dl>\n";
}

void printSummary(raw_ostream &os, const Result &result, const Ranking &ranking,
                  const Annotations &annotations) {
  os << R"(<table id="summary"><tr>)";
  for (const std::string &title : summaryHeader(ranking))
    os << "<th>" << title << "</th>";
  os << "</tr>\n";
  for (auto [rank, ranked] : llvm::enumerate(ranking.transfers)) {
    SummaryRow row =
        summaryRow(result, ranked, !annotations.excuses[ranked.index].empty());
    os << (int64_t(rank) < ranking.fallingShort ? R"(<tr class="short">)"
                                                : "<tr>");
    for (const std::string &cell : llvm::drop_end(row))
      os << "<td>" << Escaped{cell} << "</td>";
    os << R"(<td><a href="#t)" << row.front() << R"(">)" << Escaped{row.back()}
       << "</a></td></tr>\n";
  }
  os << "</table>\n";
}

void printFigures(raw_ostream &os, StringRef kind, const Figures &figures,
                  const Target &target) {
  os << "<h3>" << kind << ": " << describeWidth(figures) << "</h3><table>";
  for (Traffic traffic : kAllTraffic)
    if (const auto &side = figures[traffic])
      os << formatv("<tr><th>{0}</th><td>{1}</td><td>{2} in all</td>"
                    R"(<td class="dim">{3} B; rule {4}</td></tr>)",
                    trafficWords(traffic),
                    describeRequest(traffic, *side, target),
                    describeCounts(traffic, side->total), side->widthBytes,
                    basisName(basisOf(target, traffic)));
  os << "</table>\n";
}

void printDetail(raw_ostream &os, const TransferResult &transfer,
                 StringRef excuse, const Target &target, SourceLines &sources) {
  os << R"(<p class="dim">)" << Escaped{describeExecution(transfer)} << "</p>";
  if (std::string line = sources.lineAt(transfer.location); !line.empty())
    os << "<pre>" << transfer.location.line << " | " << Escaped{line}
       << "</pre>";
  for (auto [kind, figures] : casesOf(transfer.efficiency))
    printFigures(os, kind, *figures, target);
  printRemarks(os, remarksOf(transfer, excuse, target));
}

} // namespace

void tf::printHtmlReport(raw_ostream &os, const Result &result) {
  printHtml(os, result, annotate(result));
}

void report::printHtml(raw_ostream &os, const Result &result,
                       const Annotations &annotations) {
  Ranking ranking = rankByWaste(result);
  printLaneColors(os << kHead);
  os << kHatch << "<h1>" << describeResult(result, ranking) << "</h1>\n";
  if (!result.transfers.empty())
    printSummary(os, result, ranking, annotations);
  for (const TotalsSection &section : totalsSectionsOf(result))
    printRemarks(os << "<h3>" << section.title << "</h3>", section.lines);
  for (const std::string &note : annotations.notes)
    os << "<p>Note: " << Escaped{note} << "</p>\n";
  if (result.transfers.size() > kMaxPicturedTransfers)
    os << "<p>The first " << kMaxPicturedTransfers << " have pictures.</p>\n";

  SourceLines sources;
  for (auto [rank, ranked] : llvm::enumerate(ranking.transfers)) {
    const TransferResult &transfer = result.transfers[ranked.index];
    os << formatv(R"(<section id="t{0}"><h2>#{0} )", ranked.index + 1)
       << Escaped{describeTransfer(transfer)} << "</h2>\n";
    printDetail(os, transfer, annotations.excuses[ranked.index], *result.target,
                sources);
    if (rank < kMaxPicturedTransfers)
      printSvgPictures(os, transfer, *result.target);
    os << "</section>\n";
  }
  os << kTail;
}
