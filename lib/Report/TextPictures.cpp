//===- TextPictures.cpp - Pictures for a terminal -------------------------===//
//
// One character is one cell, and names its lowest lane: 0-9, then a-v.
//
//===----------------------------------------------------------------------===//

#include "Pictures.h"
#include "Wording.h"

#include "tf/Model/RequestMap.h"

#include "llvm/Support/FormatVariadic.h"

#include <bit>

using namespace tf;
using namespace tf::report;
using llvm::formatv;
using llvm::raw_ostream;

namespace {

constexpr int kIndent = 6;
constexpr int64_t kMaxColumns = 72;
constexpr int64_t kMaxTileRows = 16;
constexpr int64_t kMaxTileColumns = 64;
constexpr size_t kMaxWavefrontRows = 8;

char laneDigit(int lane) {
  constexpr llvm::StringRef kDigits = "0123456789abcdefghijklmnopqrstuv";
  static_assert(kDigits.size() == kWarpLanes);
  return kDigits[lane];
}

void printCells(raw_ostream &os, const RequestRow &row, bool idleIsWaste) {
  for (LaneMask lanes : row.cells) {
    if (lanes) {
      os << laneDigit(std::countr_zero(lanes));
    } else if (idleIsWaste) {
      os.changeColor(raw_ostream::RED) << '.';
      os.resetColor();
    } else {
      os << '.';
    }
  }
}

void printTile(raw_ostream &os, const TransferResult &transfer) {
  const TilePicture &tile = *transfer.picture;
  int64_t rows = std::min(tile.shownRows, kMaxTileRows);
  int64_t columns = std::min(tile.shownColumns, kMaxTileColumns);
  os << "    " << describeTile(transfer, rows, columns)
     << " (0-9, a-v; '.' is masked)\n";
  for (int64_t row = 0; row < rows; ++row) {
    os.indent(kIndent);
    for (int64_t column = 0; column < columns; ++column) {
      int thread = tile.thread[row * tile.shownColumns + column];
      os << (thread < 0 ? '.' : laneDigit(thread % kWarpLanes));
    }
    os << '\n';
  }
}

void printSectors(raw_ostream &os, const RequestMap &map) {
  os.indent(kIndent) << formatv(
      "[ ] is a sector and a character {0} B; '.' is waste{1}", map.cellBytes,
      llvm::any_of(map.rows, std::mem_fn(&RequestRow::repeated))
          ? ", and ( ) a sector fetched again"
          : "");
  for (auto [index, row] : llvm::enumerate(map.rows)) {
    if (index % std::bit_floor(kMaxColumns / (row.cells.size() + 3)) == 0)
      (os << '\n').indent(kIndent);
    else
      os << ' ';
    os << (row.repeated ? '(' : '[');
    printCells(os, row, /*idleIsWaste=*/true);
    os << (row.repeated ? ')' : ']');
  }
  os << '\n';
}

void printBanks(raw_ostream &os, const RequestMap &map) {
  os.indent(kIndent) << "a row is a wavefront and a character a bank\n";
  llvm::ArrayRef<RequestRow> rows = map.rows;
  for (const RequestRow &row : rows.take_front(kMaxWavefrontRows)) {
    printCells(os.indent(kIndent), row, /*idleIsWaste=*/false);
    if (row.repeated) {
      os.changeColor(raw_ostream::RED) << "  conflict";
      os.resetColor() << '\n';
    } else {
      os << formatv("  lanes {0}-{1}\n", row.firstLane,
                    row.firstLane + map.groupLanes - 1);
    }
  }
  if (rows.size() > kMaxWavefrontRows)
    os.indent(kIndent) << "and " << rows.size() - kMaxWavefrontRows
                       << " more\n";
}

} // namespace

void report::printTextPictures(raw_ostream &os, const TransferResult &transfer,
                               const Target &target) {
  if (transfer.picture)
    printTile(os, transfer);
  for (const SampleRequest &sample : transfer.samples) {
    os << "    " << describeSample(transfer, sample, target) << '\n';
    RequestMap map = mapRequest(target, transfer, sample);
    if (isGlobal(sample.traffic))
      printSectors(os, map);
    else
      printBanks(os, map);
  }
}
