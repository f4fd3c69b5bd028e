//===- SvgPictures.cpp - Pictures for the HTML report ---------------------===//
//
// A shape of class "l7" belongs to lane 7. The page colours it, and lights it
// up in all of a transfer's pictures under the pointer.
//
//===----------------------------------------------------------------------===//

#include "Pictures.h"
#include "Wording.h"

#include "tf/Model/RequestMap.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <bit>

using namespace tf;
using namespace tf::report;
using llvm::formatv;
using llvm::raw_ostream;
using llvm::StringRef;

namespace {

// In CSS pixels.
constexpr int kRowHeight = 16;
constexpr int kRowPitch = 19;
constexpr int kLabelWidth = 76;
constexpr int kHeadHeight = 16;
constexpr int kTextBaseline = 12;
constexpr int kTwoDigitsWidth = 14;
constexpr int kBankWidth = 22;
constexpr int kSectorWidth = 160;
constexpr int kSectorGap = 12;
constexpr int kTileWidth = 896;

constexpr int kSectorsInARow = 4;
constexpr int64_t kMaxTileRows = 32;
constexpr int64_t kMaxTileColumns = 128;

struct Box {
  int64_t x, y, width, height;
};

void printBox(raw_ostream &os, Box box, StringRef style, StringRef tip = "") {
  os << formatv(
      R"(<rect class="{0}" x="{1}" y="{2}" width="{3}" height="{4}">)", style,
      box.x, box.y, box.width, box.height);
  if (!tip.empty())
    os << "<title>" << tip << "</title>";
  os << "</rect>";
}

void printLabel(raw_ostream &os, int64_t x, int64_t top, StringRef style,
                const llvm::Twine &text) {
  os << formatv(R"(<text class="{0}" x="{1}" y="{2}">)", style, x,
                top + kTextBaseline)
     << text << "</text>";
}

void printLaneBox(raw_ostream &os, Box box, int lane, StringRef style,
                  StringRef tip) {
  printBox(os, box, formatv("l{0}{1}", lane, style).str(), tip);
  if (box.width >= kTwoDigitsWidth)
    printLabel(os, box.x + box.width / 2, box.y, "lane", llvm::Twine(lane));
}

/// Calls `visit(first, count)` for each run of equal cells.
template <typename Cell, typename Visit>
void forEachRun(llvm::ArrayRef<Cell> cells, Visit visit) {
  for (size_t first = 0, end = 0; first < cells.size(); first = end) {
    while (end < cells.size() && cells[end] == cells[first])
      ++end;
    visit(int64_t(first), int64_t(end - first));
  }
}

void printCells(raw_ostream &os, const RequestRow &row, Box frame,
                StringRef idleStyle) {
  int64_t cellWidth = frame.width / std::ssize(row.cells);
  forEachRun(llvm::ArrayRef(row.cells), [&](int64_t first, int64_t count) {
    Box box{frame.x + first * cellWidth, frame.y, count * cellWidth,
            frame.height};
    LaneMask lanes = row.cells[first];
    if (!lanes)
      return printBox(os, box, idleStyle);
    std::string tip = std::has_single_bit(lanes) ? "lane" : "lanes";
    for (LaneMask rest = lanes; rest; rest &= rest - 1)
      tip += " " + std::to_string(std::countr_zero(rest));
    printLaneBox(os, box, std::countr_zero(lanes), "", tip);
  });
}

void beginFigure(raw_ostream &os, StringRef kind, StringRef caption,
                 StringRef legend, int64_t width, int64_t height) {
  os << formatv(R"(<figure class="{0}"><figcaption><b>{1}</b><br>{2})"
                R"(</figcaption><svg role="img" aria-label="{1}" )"
                R"(viewBox="-1 -1 {3} {4}" width="{3}" height="{4}">)",
                kind, caption, legend, width + 2, height + 2);
}

void endFigure(raw_ostream &os) { os << "</svg></figure>\n"; }

void printTile(raw_ostream &os, const TransferResult &transfer) {
  const TilePicture &tile = *transfer.picture;
  int64_t rows = std::min(tile.shownRows, kMaxTileRows);
  int64_t columns = std::min(tile.shownColumns, kMaxTileColumns);
  if (!rows || !columns)
    return;
  int64_t cellWidth = std::min<int64_t>(kTileWidth / columns, kBankWidth);
  beginFigure(os, "tile", describeTile(transfer, rows, columns),
              "The first warp is in full colour, and other warps are pale.",
              columns * cellWidth, rows * kRowHeight);
  for (int64_t row = 0; row < rows; ++row) {
    auto threads =
        llvm::ArrayRef(tile.thread).slice(row * tile.shownColumns, columns);
    forEachRun(threads, [&](int64_t first, int64_t count) {
      Box box{first * cellWidth, row * kRowHeight, count * cellWidth,
              kRowHeight};
      int thread = threads[first];
      if (thread < 0)
        return printBox(os, box, "idle", "masked");
      printLaneBox(
          os, box, thread % kWarpLanes, thread < kWarpLanes ? "" : " pale",
          formatv("thread {0}: row {1}, from column {2}", thread, row, first)
              .str());
    });
  }
  endFigure(os);
}

void printSectors(raw_ostream &os, StringRef caption, const RequestMap &map) {
  constexpr int kPitchX = kSectorWidth + kSectorGap;
  constexpr int kPitchY = kHeadHeight + kRowPitch;
  beginFigure(os, "sectors", caption,
              "Each box is one sector that is moved, at its byte offset. "
              "Hatched bytes are waste.",
              kSectorsInARow * kPitchX,
              llvm::divideCeil(map.rows.size(), kSectorsInARow) * kPitchY);
  for (auto [index, row] : llvm::enumerate(map.rows)) {
    int64_t x = index % kSectorsInARow * kPitchX;
    int64_t y = index / kSectorsInARow * kPitchY;
    printLabel(os, x, y, row.repeated ? "bad" : "axis",
               "+" + formatCount(row.offsetBytes) +
                   (row.repeated ? ", fetched again" : ""));
    Box frame{x, y + kHeadHeight, kSectorWidth, kRowHeight};
    printCells(os, row, frame, "waste");
    printBox(os, frame, "frame");
  }
  endFigure(os);
}

void printBanks(raw_ostream &os, StringRef caption, const RequestMap &map,
                int banks) {
  beginFigure(os, "banks", caption,
              "Each row is one wavefront, and each column one bank. Hatched "
              "rows are spent on conflicts.",
              kLabelWidth + banks * kBankWidth,
              kHeadHeight + std::ssize(map.rows) * kRowPitch);
  printLabel(os, 0, 0, "axis", "bank");
  for (int bank = 0; bank < banks; ++bank)
    printLabel(os, kLabelWidth + bank * kBankWidth + kBankWidth / 2, 0,
               "axis middle", llvm::Twine(bank));
  for (auto [index, row] : llvm::enumerate(map.rows)) {
    int64_t y = kHeadHeight + index * kRowPitch;
    if (row.repeated)
      printLabel(os, 0, y, "bad", "conflict");
    else
      printLabel(os, 0, y, "axis",
                 formatv("lanes {0}-{1}", row.firstLane,
                         row.firstLane + map.groupLanes - 1));
    printCells(os, row, {kLabelWidth, y, banks * kBankWidth, kRowHeight},
               row.repeated ? "waste" : "idle");
  }
  endFigure(os);
}

} // namespace

void report::printSvgPictures(raw_ostream &os, const TransferResult &transfer,
                              const Target &target) {
  if (transfer.picture)
    printTile(os, transfer);
  for (const SampleRequest &sample : transfer.samples) {
    std::string caption = describeSample(transfer, sample, target);
    RequestMap map = mapRequest(target, transfer, sample);
    if (isGlobal(sample.traffic))
      printSectors(os, caption, map);
    else
      printBanks(os, caption, map, target.banks);
  }
}
