//===- Result.h - The one result of every analysis ------------------------===//
//
// Layouts, IR and PTX all give a Result, and every report is a view of one.
//
//===----------------------------------------------------------------------===//

#ifndef TF_MODEL_RESULT_H
#define TF_MODEL_RESULT_H

#include "tf/Model/AsyncCopy.h"
#include "tf/Model/Efficiency.h"

#include <vector>

namespace tf {

struct SourceLocation {
  std::string file;
  /// From 1; 0 where unknown.
  int line = 0;
  int column = 0;
};

/// One way in which a transfer falls short, and why.
struct Cause {
  enum class Figure : uint8_t { Width, Utilization, Conflicts };
  Figure figure;
  /// A clause in lower case that names the operand, mode, stride or lanes.
  std::string text;
};

/// The costliest request of one side, for causes and pictures.
struct SampleRequest {
  Traffic traffic;
  LaneAccess access;
  Counts counts;
  /// For shared traffic.
  SharedOperation operation = SharedOperation::Store;
  /// For the destination of cp.async: both of its sides.
  std::optional<AsyncRequest> asyncCopy;
};

/// Which thread moves each element, for pictures. Rows are the tile's mode 0,
/// and columns the rest.
struct TilePicture {
  int64_t rows = 0;
  int64_t columns = 0;
  /// The corner of the tile that `thread` covers.
  int64_t shownRows = 0;
  int64_t shownColumns = 0;
  /// Row-major: the lowest thread that holds the element, or -1 if masked.
  std::vector<int16_t> thread;
};

/// What another instruction or width would give.
struct Alternative {
  /// As --via spells it.
  std::string via;
  int widthBytes = 0;
  Efficiency efficiency;
};

/// How a copy between registers travels. Counts are for one block.
struct ExchangeFigures {
  /// "registers", "shuffles" or "shared".
  std::string route;
  /// Instructions of one warp each.
  int64_t shuffles = 0;
  int64_t barriers = 0;
  int64_t scratchBytes = 0;
};

/// Whether TMA can make a copy between global and shared memory.
struct TmaVerdict {
  bool eligible = false;
  /// How it would, or else the rule that the copy breaks.
  std::string reason;
};

/// A change that makes a transfer cheaper, and what it would then achieve.
struct Repair {
  enum class Kind : uint8_t {
    SharedLayout,
    Split,
    Route,
    Order,
    /// Of global memory, which no pass may change.
    Advice
  };
  Kind kind = Kind::Advice;
  /// An instruction to the reader, in lower case.
  std::string summary;
  std::string instruction;
  Efficiency after = Uncosted();
  /// If new values for tf-explain's flags say it all: their names and values.
  std::vector<std::pair<std::string, std::string>> flags;
  /// The price: for a block, for a thread, and for one execution.
  int64_t sharedBytes = 0, registers = 0, barriers = 0;
};

struct TransferResult {
  SourceLocation location;
  /// The calls that lead to `location`, the innermost first.
  std::vector<SourceLocation> callStack;
  /// These four identify the transfer in a baseline. Any may be empty.
  std::string kernel, name, sourceBuffer, destinationBuffer;
  /// "128x64 bf16, global to shared".
  std::string description;
  /// "cp.async.cg", or "ld.global + st.shared".
  std::string instruction;

  Efficiency efficiency = Uncosted();
  /// The costliest first.
  std::vector<Cause> causes;
  std::optional<ExchangeFigures> exchange;
  std::optional<TmaVerdict> tma;
  /// Assumptions that the figures rest on, a clause each.
  std::vector<std::string> notes;

  /// The user's own compiler will emit this copy, and the instruction or the
  /// width was left to TileFerry, so their kernel may differ.
  bool choiceLeftToUs = false;
  /// Those whose figures differ from `efficiency`.
  std::vector<Alternative> alternatives;
  /// The best first.
  std::vector<Repair> repairs;

  /// Totals times this are the launch's: trip counts times the grid. Unset
  /// where they are not static.
  std::optional<int64_t> executionsPerLaunch;
  /// The product of the static trip counts around the transfer, for ranking.
  int64_t staticTrips = 1;

  /// With an open split or run-time values these show one possible case.
  std::vector<SampleRequest> samples;
  std::optional<TilePicture> picture;
};

struct Result {
  /// What a transfer's totals count.
  enum class Scope : uint8_t { OneExecutionByOneBlock, WholeLaunch };

  const Target *target = nullptr;
  Scope scope = Scope::OneExecutionByOneBlock;
  /// In program order.
  std::vector<TransferResult> transfers;
  std::vector<std::string> notes;
};

} // namespace tf

#endif // TF_MODEL_RESULT_H
