//===- Arguments.cpp - A kernel's arguments, on the host ------------------===//

#include "tf/Run/Arguments.h"

#include "Scalars.h"

#include "tf/Analysis/Surroundings.h"
#include "tf/Dialect/Kernel.h"
#include "tf/Support/Error.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/MemoryBuffer.h"

#include <unistd.h>

using namespace mlir;
using namespace tf;

namespace {

/// What a kernel's tiles reach of one buffer.
struct Footprint {
  int64_t elements = 0;
  /// False if an index, or an entry that is not known yet, may reach further.
  bool isComplete = true;
};

llvm::Expected<int64_t> parseInteger(StringRef text, int bits) {
  text = text.trim();
  // Decimal unless it says 0x: a leading zero is not octal.
  unsigned radix = text.contains_insensitive("0x") ? 0 : 10;
  int64_t value;
  if (text.getAsInteger(radix, value) ||
      !(llvm::isIntN(bits, value) || llvm::isUIntN(bits, value)))
    return makeError("'{0}' is not an integer of {1} bits", text, bits);
  return llvm::SignExtend64(value, bits);
}

llvm::Error readScalar(HostArgument &argument, const ArgumentOptions &options) {
  Type type = argument.type;
  int bits = type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 64;
  if (!type.isIntOrIndexOrFloat() || bits > 64)
    return makeError("{0} is neither a ranked memref nor a number of up to 64 "
                     "bits",
                     type);
  argument.parameter.bytes = llvm::divideCeil(bits, 8);
  auto given = options.values.find(argument.parameter.name);
  if (given == options.values.end())
    return makeError("it needs a value: pass --arg={0}=NUMBER",
                     argument.parameter.name);
  auto real = dyn_cast<FloatType>(type);
  if (!real)
    return parseInteger(given->second, bits).moveInto(argument.value);

  llvm::APFloat value(real.getFloatSemantics());
  StringRef text = StringRef(given->second).trim();
  if (llvm::errorToBool(
          value.convertFromString(text, llvm::APFloat::rmNearestTiesToEven)
              .takeError()))
    return makeError("'{0}' is not a number", text);
  argument.value = value.bitcastToAPInt().getZExtValue();
  return llvm::Error::success();
}

llvm::Error addTile(Footprint &footprint, GlobalOp op, const Scalars &scalars) {
  auto isKnown = [&](Value value) { return scalars.has(value); };
  if (!llvm::all_of(op.getEntries(), isKnown)) {
    footprint.isComplete = false;
    return llvm::Error::success();
  }
  auto modes = scalars.modesOf(op);
  if (!modes)
    return modes.takeError();
  Leaves leaves;
  for (const Leaves &mode : *modes)
    leaves.append(mode);
  if (llvm::is_contained(llvm::map_range(leaves, std::mem_fn(&Leaf::extent)),
                         Entry(0)))
    return llvm::Error::success();
  ComposedLayout layout = op.getType().getMemoryLayout();
  layout.layout = Layout::flat(leaves);
  if (llvm::Error error = layout.verify())
    return error;
  footprint.isComplete &= !op.getIndex();
  footprint.elements = std::max<int64_t>(
      footprint.elements, op.getOffset() + layout.offsetRange().second + 1);
  return llvm::Error::success();
}

/// Fails, with an error, on a run-time entry that breaks its promise.
FailureOr<Footprint> footprintOf(Value buffer, const Scalars &scalars) {
  Footprint footprint{.isComplete = !buffer.use_empty()};
  for (Operation *user : buffer.getUsers()) {
    auto tile = dyn_cast<GlobalOp>(user);
    if (!tile)
      footprint.isComplete = false;
    else if (llvm::Error error = addTile(footprint, tile, scalars))
      return emitError(tile.getLoc(), llvm::toString(std::move(error)));
  }
  return footprint;
}

/// A tile may overhang its buffer if it is only copied with `valid`.
bool hasMaskedCopy(gpu::GPUFuncOp kernel) {
  return kernel
      .walk([](TransferOpInterface copy) {
        return copy.describeTransfer().valid.empty() ? WalkResult::advance()
                                                     : WalkResult::interrupt();
      })
      .wasInterrupted();
}

llvm::Expected<int64_t> bytesOf(int64_t elements, int bits) {
  // Checking holds each buffer twice.
  int64_t limitBytes = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
  if (elements < 0 || elements > limitBytes * 8 / bits)
    return makeError("{0} elements are not between 0 and half of this "
                     "machine's memory",
                     elements);
  return llvm::divideCeil(elements * bits, 8);
}

/// The bytes of a buffer that is not read from a file.
llvm::Expected<int64_t> sizeOf(const HostArgument &argument, MemRefType type,
                               Footprint footprint,
                               const ArgumentOptions &options) {
  int bits = type.getElementTypeBitWidth();
  auto given = options.values.find(argument.parameter.name);
  if (given != options.values.end()) {
    llvm::Expected<int64_t> elements = parseInteger(given->second, 64);
    return elements ? bytesOf(*elements, bits) : elements.takeError();
  }
  if (type.hasStaticShape())
    return argument.parameter.bytes;
  if (!footprint.isComplete)
    return makeError("it needs a size: pass --arg={0}=ELEMENTS",
                     argument.parameter.name);
  return bytesOf(footprint.elements, bits);
}

llvm::Error readContents(HostArgument &argument, StringRef path) {
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!file)
    return makeError("cannot read '{0}': {1}", path, file.getError().message());
  argument.bytes.assign((*file)->getBufferStart(), (*file)->getBufferEnd());
  if (argument.bytes.size() * 8 % argument.type.getIntOrFloatBitWidth())
    return makeError("the {0} B of '{1}' are no whole number of {2}",
                     argument.bytes.size(), path, argument.type);
  return llvm::Error::success();
}

llvm::Error makeBuffer(HostArgument &argument, BlockArgument value,
                       Footprint footprint, bool mayOverhang,
                       const ArgumentOptions &options, Data data) {
  auto type = cast<MemRefType>(value.getType());
  argument.type = type.getElementType();
  int bits = argument.type.isIntOrFloat() ? type.getElementTypeBitWidth() : 0;
  if (!llvm::is_contained({4, 8, 16, 32, 64}, bits))
    return makeError("its elements are {0}, and not numbers of 4 to 64 bits",
                     argument.type);
  argument.parameter.divisor = promisedAlignBytes(value);
  int64_t needed = type.hasStaticShape() ? type.getNumElements() : 0;
  if (llvm::Error error =
          bytesOf(std::max(needed, mayOverhang ? 0 : footprint.elements), bits)
              .moveInto(argument.parameter.bytes))
    return error;

  auto file = options.files.find(argument.parameter.name);
  if (file != options.files.end())
    return readContents(argument, file->second);
  llvm::Expected<int64_t> bytes = sizeOf(argument, type, footprint, options);
  if (!bytes)
    return bytes.takeError();
  argument.bytes.resize(*bytes);
  fillRandom(argument.bytes, argument.type, data,
             options.seed << 16 ^ value.getArgNumber());
  return llvm::Error::success();
}

LogicalResult diagnoseArgument(BlockArgument value, llvm::Error error) {
  if (!error)
    return success();
  return emitError(value.getLoc(), "argument '")
         << argumentName(value) << "': " << llvm::toString(std::move(error));
}

/// Buffers may differ in size.
LogicalResult checkSameArguments(gpu::GPUFuncOp kernel, gpu::GPUFuncOp other) {
  if (kernel.getNumArguments() != other.getNumArguments())
    return emitError(other.getLoc(), "the other form has ")
           << other.getNumArguments() << " arguments, but the kernel has "
           << kernel.getNumArguments();
  for (auto [ours, theirs] :
       llvm::zip_equal(kernel.getArguments(), other.getArguments())) {
    if (isa<MemRefType>(ours.getType()) != isa<MemRefType>(theirs.getType()) ||
        getElementTypeOrSelf(ours) != getElementTypeOrSelf(theirs))
      return diagnoseArgument(
          theirs,
          makeError("it is {0} in the other form, but {1} in the kernel",
                    theirs.getType(), ours.getType()));
    auto isNamed = [](Value value) {
      return bool(argumentAttribute(value, TileFerryDialect::kNameAttrName));
    };
    if (isNamed(ours) && isNamed(theirs) &&
        argumentName(ours) != argumentName(theirs))
      return diagnoseArgument(
          theirs,
          makeError("the kernel has '{0}' in its place", argumentName(ours)));
  }
  return success();
}

} // namespace

std::string tf::argumentName(BlockArgument argument) {
  return BufferNames().nameOf(argument);
}

FailureOr<HostArguments> tf::bindArguments(gpu::GPUFuncOp kernel,
                                           const ArgumentOptions &options,
                                           Data data) {
  HostArguments arguments(kernel.getNumArguments());
  bool complete = true;
  for (auto [argument, value] : llvm::zip(arguments, kernel.getArguments())) {
    argument.type = value.getType();
    argument.parameter = {argumentName(value), isa<MemRefType>(argument.type)};
    if (!argument.parameter.isBuffer)
      complete &=
          succeeded(diagnoseArgument(value, readScalar(argument, options)));
  }
  if (!complete)
    return failure();

  // What depends on more than the arguments stays without a value.
  Scalars scalars(kernel, arguments);
  kernel.walk([&](Operation *op) {
    if (Scalars::isArithmetic(op))
      (void)scalars.evaluate(op);
  });
  bool mayOverhang = hasMaskedCopy(kernel);
  for (auto [argument, value] : llvm::zip(arguments, kernel.getArguments())) {
    if (!argument.parameter.isBuffer)
      continue;
    FailureOr<Footprint> footprint = footprintOf(value, scalars);
    if (failed(footprint) ||
        failed(diagnoseArgument(value, makeBuffer(argument, value, *footprint,
                                                  mayOverhang, options, data))))
      return failure();
  }
  return arguments;
}

FailureOr<HostArguments> tf::bindArgumentsOfBoth(gpu::GPUFuncOp kernel,
                                                 gpu::GPUFuncOp other,
                                                 const ArgumentOptions &options,
                                                 Data data) {
  if (failed(checkSameArguments(kernel, other)))
    return failure();
  ArgumentOptions renamed{.seed = options.seed};
  for (auto [ours, theirs] :
       llvm::zip_equal(kernel.getArguments(), other.getArguments()))
    for (auto given : {&ArgumentOptions::values, &ArgumentOptions::files})
      if (auto found = (options.*given).find(argumentName(ours));
          found != (options.*given).end())
        (renamed.*given)[argumentName(theirs)] = found->second;

  FailureOr<HostArguments> ours = bindArguments(kernel, options, data);
  if (failed(ours))
    return failure();
  FailureOr<HostArguments> theirs = bindArguments(other, renamed, data);
  if (failed(theirs))
    return failure();
  // The shorter of two random buffers is the start of the longer.
  for (auto [our, their] : llvm::zip_equal(*ours, *theirs)) {
    if (their.bytes.size() > our.bytes.size())
      our.bytes = std::move(their.bytes);
    our.parameter.bytes = std::max(our.parameter.bytes, their.parameter.bytes);
    our.parameter.divisor =
        std::max(our.parameter.divisor, their.parameter.divisor);
  }
  return ours;
}
