//===- Copy.cpp - From a copy as users write it to a Transfer -------------===//

#include "tf/Explain/Copy.h"
#include "tf/Model/Notes.h"

#include "Blocks.h"
#include "Side.h"
#include "Tile.h"
#include "Triton/TritonLayouts.h"
#include "tf/Layout/Notation.h"
#include "tf/Planner/PlanCopy.h"
#include "tf/Support/Error.h"
#include "tf/Transfer/Axes.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tf {

/// Above any count of threads or bytes that a target takes, and safe in an int.
constexpr int64_t kMaxCount = 1 << 20;

static int parseCount(Parser &parser) {
  int64_t count = parser.parseInteger();
  if (count < 1 || count > kMaxCount)
    parser.fail(formatv("{0} is not between 1 and {1}", count, kMaxCount));
  return int(count);
}

static int parseWidth(Parser &parser) {
  int bytes = parseCount(parser);
  if (!parser.consume("B"))
    parser.consume("bytes");
  return bytes;
}

static bool isCount(StringRef text) { return all_of(text.trim(), isDigit); }

namespace {

class CopyReader {
public:
  CopyReader(const CopyText &text, CopyOptions options)
      : text(text), options(options), transfer(copy.transfer) {}

  Expected<Copy> read() {
    for (auto step : {&CopyReader::readContext, &CopyReader::readSides,
                      &CopyReader::readThreads, &CopyReader::readTiler,
                      &CopyReader::readInstruction, &CopyReader::readValid,
                      &CopyReader::placeOnTile})
      if (Error error = (this->*step)())
        return error;
    describe();
    return std::move(copy);
  }

private:
  /// Puts the field's name before an error.
  Error inField(StringRef field, Error error) const {
    if (!error)
      return error;
    return makeError("{0}{1}: {2}", options.fieldPrefix, field,
                     toString(std::move(error)));
  }

  /// Sets `result` to what `parse` reads from a field, if that is given.
  template <typename T, typename Parse>
  Error parseField(StringRef field, StringRef value, Parse parse, T &result) {
    if (value.empty())
      return Error::success();
    Parser parser(value);
    return inField(field, parser.finish(parse(parser)).moveInto(result));
  }

  Error readType(StringRef field, StringRef value,
                 std::optional<ElementType> &type) {
    if (value.empty())
      return Error::success();
    return inField(field, parseElementType(value).moveInto(type));
  }

  Error readContext() {
    context.keepsPointer = options.wholeKernel;
    if (Error error = parseField("swizzle-unit", text.swizzleUnit,
                                 parseSwizzleUnit, context.swizzleUnit))
      return error;
    if (Error error = parseField("operand", text.operand, parseMmaOperand,
                                 context.operand))
      return error;
    return readType("dtype", text.dtype, context.type);
  }

  Error readSide(StringRef field, StringRef value, Side &side) {
    if (value.empty())
      return makeError("the copy needs {0}{1}", options.fieldPrefix, field);
    return inField(field, parseSide(value, context).moveInto(side));
  }

  /// The shape for an encoding of Triton's that comes with none: the tiler,
  /// or else the other side's.
  Error findTile() {
    for (const Side *side : {&source, &destination}) {
      const Layout &layout = side->operand.layout.layout;
      if (side->split)
        context.tile = side->split->shard.tiler;
      else if (!side->needsTile && side->operand.inMemory() &&
               layout.hasStaticShape())
        context.tile = layout.shape();
      if (!context.tile.empty())
        break;
    }
    std::vector<Layout> modes;
    if (Error error = parseField("tiler", text.tiler, parseTiler, modes))
      return error;
    if (!modes.empty())
      context.tile = Layout::tuple(modes).shape();
    if (context.tile.empty())
      return makeError("Triton's encoding needs a shape; paste its tensor or "
                       "memdesc type, or write one such as (64,64) after it");
    return Error::success();
  }

  Error readBothSides() {
    context.isSource = true;
    context.layout = text.layouts.source;
    if (Error error = readSide("src", text.src, source))
      return error;
    context.isSource = false;
    context.layout = text.layouts.destination;
    context.type = source.type;
    if (Error error = readType("to", text.to, context.type))
      return error;
    return readSide("dst", text.dst, destination);
  }

  Error readSides() {
    std::optional<ElementType> givenType = context.type;
    if (Error error = readBothSides())
      return error;
    if (source.needsTile || destination.needsTile) {
      context.type = givenType;
      if (Error error = findTile())
        return error;
      if (Error error = readBothSides())
        return error;
    }
    if (!source.type && text.to.empty())
      source.type = destination.type;
    if (!source.type)
      return makeError("the copy needs {0}dtype, since no pointer gives the "
                       "element type",
                       options.fieldPrefix);
    copy.setElementTypes(*source.type, *destination.type);
    for (Side *side : {&source, &destination})
      if (side->operand.inMemory())
        memories.push_back(side);
    if (memories.empty() && !(source.split && destination.split))
      return makeError("each register side needs its thread-value layout");
    transfer.asynchronous = source.operand.space == Space::Global &&
                            destination.operand.space == Space::Shared;
    split = source.split ? source.split : destination.split;
    return Error::success();
  }

  Error readThreads() {
    if (!text.threads.empty() && split)
      return inField("threads", makeError("the register side says already "
                                          "which thread moves what"));
    if (isCount(text.threads)) {
      if (memories.size() == 1 && !split)
        return makeError("the register side needs its thread-value layout");
      transfer.blockThreads = kDefaultBlockThreads;
      return parseField("threads", text.threads, parseCount,
                        transfer.blockThreads);
    }
    context.isSplit = true;
    context.isSource = !source.operand.inMemory();
    context.type = context.isSource ? source.type : destination.type;
    Side threads;
    if (Error error = readSide("threads", text.threads, threads))
      return error;
    if (threads.needsTile) {
      if (Error error = findTile())
        return error;
      if (Error error = readSide("threads", text.threads, threads))
        return error;
    }
    split = threads.split;
    append_range(source.notes, threads.notes);
    return Error::success();
  }

  /// With no side in memory, the tile is the least that all tilers divide, or
  /// else one mode. `tiler` is that of each side with none of its own.
  Error placeRegisters(const std::vector<Layout> &tiler) {
    Shape &tile = transfer.shape;
    auto cover = [&](ArrayRef<int64_t> extents) {
      tile.resize(std::max(tile.size(), extents.size()), 1);
      for (auto [extent, step] : zip(tile, extents))
        if (step > 0)
          extent = sizeOf({extent / std::gcd(extent, step), step});
    };
    for (Side *side : {&source, &destination}) {
      if (side->split->shard.tiler.empty() && !tiler.empty())
        side->split->setTiler(tiler);
      cover(side->split->shard.tiler);
    }
    if (!tiler.empty())
      cover(Layout::tuple(tiler).shape());
    if (const ComposedLayout &held = source.split->shard.threadValue;
        tile.empty())
      tile = {held.isStatic() ? held.offsetRange().second + 1 : 1};
    for (Side *side : {&source, &destination}) {
      ShardLayout &shard = side->operand.shard;
      if (Error error = side->split->fitTo(tile).moveInto(shard))
        return error;
      if (Error error = shard.verify(tile))
        return error;
    }
    transfer.blockThreads = int(source.operand.shard.threads());
    return Error::success();
  }

  Error readTiler() {
    std::vector<Layout> modes;
    if (Error error = parseField("tiler", text.tiler, parseTiler, modes))
      return error;
    if (memories.empty())
      return placeRegisters(modes);
    if (modes.empty())
      return Error::success();
    if (!split)
      return inField("tiler", makeError("it repeats a thread-value layout, but "
                                        "the copy has none"));
    Shape own = split->shard.tiler, given = Layout::tuple(modes).shape();
    if (own.empty())
      split->setTiler(std::move(modes));
    else if (own != given && split->permutation.empty())
      // A repair's split is pasted into a command that still has the old tiler.
      source.notes.push_back(
          formatv("the split names its own tiler {0}, so {1} is not used",
                  tupleToString(own), tupleToString(given)));
    else if (own != given)
      return inField("tiler",
                     makeError("{0} differs from the split's own tiler {1}",
                               tupleToString(given), tupleToString(own)));
    return Error::success();
  }

  Error placeSplit() {
    Expected<ShardLayout> shard = split->fitTo(transfer.shape);
    if (shard && needsSeveralBlocks(transfer, *shard, options.wholeKernel))
      shard = giveEachTilerABlock(copy, *shard, source.notes);
    if (!shard)
      return shard.takeError();
    if (Error error = shard->verify(transfer.shape))
      return error;
    transfer.blockThreads = int(shard->threads());
    if (shard->blocks() > 1)
      copy.facts.executionsPerLaunch = shard->blocks();
    if (memories.size() == 2)
      transfer.split = *shard;
    else
      (source.operand.inMemory() ? transfer.destination : transfer.source)
          .shard = *shard;
    return Error::success();
  }

  Error placeOnTile() {
    if (!memories.empty())
      if (Error error = cutToTile(memories, split ? &*split : nullptr,
                                  /*mustBeWhole=*/options.wholeKernel)
                            .moveInto(transfer.shape))
        return error;
    transfer.source = source.operand;
    transfer.source.elementBits = copy.sourceType.bits;
    transfer.destination = destination.operand;
    transfer.destination.elementBits = copy.destinationType.bits;
    if (memories.empty())
      return Error::success();
    if (split) {
      if (Error error = placeSplit())
        return error;
      if (split->isTritons)
        pinTritonsWidth(transfer, source.notes);
      return Error::success();
    }
    if (!StringRef(text.via).trim().equals_insensitive(viaName(Via::Tma)))
      copy.isPlanned =
          text.threads.empty() && leavesAllOpen(transfer) &&
          (sizeOf(transfer.shape) > kMaxBlockElements ||
           (options.wholeKernel &&
            !errorToBool(axesOf(transfer, Role::Destination).takeError())));
    if (!copy.isPlanned)
      source.notes.push_back(formatv("the split is open, over a block of {0} "
                                     "threads",
                                     transfer.blockThreads));
    return Error::success();
  }

  /// Pins what the flags leave open to what the pasted atom does.
  Error applyAtom(const CopyAtom &atom) {
    int64_t bits = atom.valueBits ? atom.valueBits : copy.sourceType.bits;
    if (bits != copy.sourceType.bits && bits != copy.destinationType.bits)
      return makeError("the TiledCopy's values have {0} bits, but the "
                       "elements are {1}",
                       bits, copy.sourceType.name);
    if (atom.usesTensorMemory) {
      source.notes.emplace_back(kTensorMemoryNote);
      return Error::success();
    }
    int64_t widthBytes = std::min(atom.values * bits / 8, kMaxCount);
    // The newest target's accesses are the widest; beyond them lies only TMA.
    bool isBulk = widthBytes > allTargets().back().widestGlobalBytes;
    Via via = atom.isMatrix           ? Via::Matrix
              : isBulk                ? Via::Tma
              : transfer.asynchronous ? Via::Auto
                                      : Via::LoadStore;
    if (text.via.empty())
      transfer.via = via;
    if (!atom.values)
      source.notes.emplace_back("the pasted atom leaves the width to the "
                                "compiler");
    bool sameInstruction = via == Via::Auto || via == transfer.via;
    if (transfer.widthBytes || !widthBytes || !sameInstruction ||
        transfer.via == Via::Tma)
      return Error::success();
    transfer.widthBytes = int(widthBytes);
    source.notes.push_back(
        formatv("the pasted atom sets the width, {0} B", widthBytes));
    return Error::success();
  }

  Error readInstruction() {
    if (!text.via.empty())
      if (Error error =
              inField("via", parseVia(text.via).moveInto(transfer.via)))
        return error;
    if (Error error =
            parseField("width", text.width, parseWidth, transfer.widthBytes))
      return error;
    return split && split->atom ? applyAtom(*split->atom) : Error::success();
  }

  Error readValid() {
    auto parseExtents = [](Parser &parser) {
      return to_vector_of<Entry, 4>(Layout::tuple(parseTiler(parser)).shape());
    };
    return parseField("valid", text.valid, parseExtents, transfer.valid);
  }

  void describe() {
    // A TMA copy has no lanes, so a pasted split says only how large its tile
    // is.
    if (transfer.via == Via::Tma)
      transfer.split.reset();
    std::string types = copy.sourceType.name.str();
    if (transfer.converts)
      types += " to " + copy.destinationType.name.str();
    copy.facts.description =
        formatv("{0} {1}, {2} to {3}", shapeToString(transfer.shape), types,
                spaceName(transfer.source.space),
                spaceName(transfer.destination.space));
    for (const std::string &note :
         concat<std::string>(source.notes, destination.notes))
      if (!is_contained(copy.facts.notes, note))
        copy.facts.notes.push_back(note);
  }

  const CopyText &text;
  CopyOptions options;
  Copy copy;
  Transfer &transfer;
  SideContext context;
  Side source, destination;
  SmallVector<Side *, 2> memories;
  std::optional<Split> split;
};

} // namespace

std::string *CopyText::find(StringRef name) {
  StringMap<std::string *> fields{
      {"dtype", &dtype},     {"to", &to},
      {"src", &src},         {"dst", &dst},
      {"threads", &threads}, {"tiler", &tiler},
      {"via", &via},         {"width", &width},
      {"valid", &valid},     {"swizzle-unit", &swizzleUnit},
      {"operand", &operand}};
  return fields.lookup(name);
}

void Copy::setElementTypes(ElementType source, ElementType destination) {
  // IR converts only between two types, and a sign is nothing to a bool.
  if (destination == kBoolType && source.name == "u8")
    source.irName = "i8";
  sourceType = source;
  destinationType = destination;
  transfer.converts = source.irName != destination.irName;
}

Expected<Copy> readCopy(const CopyText &text, CopyOptions options) {
  return CopyReader(text, options).read();
}

} // namespace tf
