//===- HostLaunches.cpp - Giving a launch what its lowered kernel needs ---===//

#include "HostLaunches.h"

#include "LoweredTile.h"
#include "tf/Analysis/Launches.h"
#include "tf/Conversion/Passes.h"
#include "tf/Dialect/Dialect.h"
#include "tf/Target/TmaRules.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace tf {
#define GEN_PASS_DEF_UPDATELAUNCHESPASS
#include "tf/Conversion/Passes.h.inc"
} // namespace tf

using namespace mlir;
using namespace tf;

namespace {

/// cuTensorMapEncodeTiled in the context that upstream's launches use. It is in
/// libmlir_cuda_runtime, which they need anyway.
constexpr StringLiteral kEncodeFunction = "mgpuTensorMapEncodeTiled";

Integer addressOf(Emitter &emitter, Value buffer) {
  return fromIndex(
      emitter, memref::ExtractAlignedPointerAsIndexOp::create(emitter, buffer));
}

/// Emits host code that does for one launch what runtime/TensorMaps.cpp does
/// for tf-run.
class TensorMapBuilder {
public:
  TensorMapBuilder(Emitter &emitter, gpu::LaunchFuncOp launch)
      : emitter(emitter), launch(launch),
        pointerType(LLVM::LLVMPointerType::get(emitter.getContext())) {}

  /// The map's 128 B as one value, from an entry of tf.tensor_maps.
  FailureOr<Value> build(DictionaryAttr recipe) && {
    Value buffer =
        launch.getKernelOperand(recipe.getAs<IntegerAttr>("buffer").getInt());
    for (auto dimension :
         recipe.getAs<ArrayAttr>("dimensions").getAsRange<DenseI64ArrayAttr>())
      addDimension(dimension.asArrayRef());
    Integer bufferBytes = bytesOf(buffer), reachBytes = bufferBytes + leadBytes;
    require(isLess(reachBytes, tma::kReachLimitBytes),
            "a tensor map reaches 32 GiB, but its buffer is larger");
    extents.push_back(reachBytes / tma::kChunkBytes + 1);
    strideBytes.emplace_back(tma::kChunkBytes);
    box.emplace_back(1);

    Type mapType =
        LLVM::LLVMArrayType::get(emitter.getI64Type(), tma::kMapBytes / 8);
    Value map = allocate(mapType, tma::kMapBytes);
    if (failed(encode(map, addressOf(emitter, buffer) - leadBytes,
                      recipe.getAs<IntegerAttr>("swizzle_bytes").getInt())))
      return failure();
    avoidErratum(map, isLess(bufferBytes, tma::kErratumBufferBytes) |
                          isLess(0, leadBytes));
    return LLVM::LoadOp::create(emitter, mapType, map).getResult();
  }

private:
  void addDimension(ArrayRef<int64_t> entries) {
    int64_t extent = entries[0], strideArgument = entries[3];
    bool liesBeforeBuffer = entries[4];
    Integer strideBits = entries[2];
    if (strideArgument >= 0) {
      Value times = launch.getKernelOperand(strideArgument);
      strideBits = strideBits * (times.getType().isIndex()
                                     ? fromIndex(emitter, times)
                                     : Integer(emitter, times).resized(64));
      require(both(isEqual(strideBits % (tma::kChunkBytes * 8), 0),
                   isLess(strideBits / 8, tma::kStrideLimitBytes)),
              "a tensor map's strides are multiples of 16 B, from 0 to 2^40");
    }
    extents.emplace_back(extent);
    box.emplace_back(entries[1]);
    strideBytes.push_back(strideBits / 8);
    if (liesBeforeBuffer)
      leadBytes = leadBytes + strideBytes.back() * extent;
  }

  Integer bytesOf(Value buffer) {
    auto type = cast<MemRefType>(buffer.getType());
    Integer bits = type.getElementTypeBitWidth();
    for (int64_t axis = 0; axis < type.getRank(); ++axis)
      bits =
          bits *
          fromIndex(emitter, emitter.createOrFold<memref::DimOp>(buffer, axis));
    return bits / 8;
  }

  void require(Integer condition, StringRef message) {
    if (!condition.is(1))
      cf::AssertOp::create(emitter, condition.emit(emitter, 1), message);
  }

  /// In the function's first block, so that a loop does not grow the stack.
  Value allocate(Type type, unsigned alignBytes) {
    OpBuilder::InsertionGuard guard(emitter);
    emitter.setInsertionPointToStart(
        &launch->getParentWithTrait<OpTrait::IsIsolatedFromAbove>()
             ->getRegion(0)
             .front());
    return LLVM::AllocaOp::create(emitter, pointerType, type,
                                  Integer(1).emit(emitter, 32), alignBytes);
  }

  /// The runtime's trace prints arrays of the largest rank.
  Value storeArray(ArrayRef<Integer> numbers, unsigned bits) {
    Type type = LLVM::LLVMArrayType::get(emitter.getIntegerType(bits),
                                         tma::kLargestRank);
    Value array = LLVM::ZeroOp::create(emitter, type);
    for (auto [index, number] : llvm::enumerate(numbers))
      array = LLVM::InsertValueOp::create(
          emitter, array, number.emit(emitter, bits), int64_t(index));
    Value memory = allocate(type, bits / 8);
    LLVM::StoreOp::create(emitter, array, memory);
    return memory;
  }

  LogicalResult encode(Value map, Integer base, int64_t swizzleBytes) {
    auto word = [&](int64_t number) {
      return Integer(number).emit(emitter, 32);
    };
    SmallVector<Value> arguments{
        map,
        word(tma::dataTypeOf(strideBytes.front().constant().value_or(1))),
        word(box.size()),
        LLVM::IntToPtrOp::create(emitter, pointerType, base.emit(emitter, 64)),
        storeArray(extents, 64),
        storeArray(ArrayRef(strideBytes).drop_front(), 64),
        storeArray(box, 32),
        storeArray(SmallVector<Integer>(box.size(), 1), 32),
        /*interleave=*/word(0),
        word(tma::swizzleModeOf(swizzleBytes)),
        word(tma::kPromoteToLines),
        /*outOfBoundsFill=*/word(0)};
    FailureOr<LLVM::LLVMFuncOp> function = LLVM::lookupOrCreateFn(
        emitter, launch->getParentOfType<ModuleOp>(), kEncodeFunction,
        llvm::to_vector(ValueRange(arguments).getTypes()),
        LLVM::LLVMVoidType::get(emitter.getContext()));
    if (failed(function))
      return failure();
    LLVM::CallOp::create(emitter, *function, arguments);
    return success();
  }

  /// PTX for sm_90 may run on Blackwell too, and Hopper takes the same change.
  void avoidErratum(Value map, Integer isAffected) {
    if (isAffected.is(0))
      return;
    Value place = advance(emitter, map, tma::kErratumByte, 8);
    Integer byte(emitter,
                 LLVM::LoadOp::create(emitter, emitter.getI8Type(), place));
    byte = select(isAffected, byte & int8_t(~tma::kErratumBit), byte, 8);
    LLVM::StoreOp::create(emitter, byte.emit(emitter, 8), place);
  }

  Emitter &emitter;
  gpu::LaunchFuncOp launch;
  Type pointerType;
  SmallVector<Integer> extents, strideBytes, box;
  /// How far the map's base lies before the buffer.
  Integer leadBytes = 0;
};

/// The launch keeps a size of its own where that is larger.
void askForSharedMemory(Emitter &emitter, gpu::LaunchFuncOp launch,
                        int64_t bytes) {
  Value asked = launch.getDynamicSharedMemorySize();
  if (asked && (getConstantIntValue(asked).value_or(0) >= bytes))
    return;
  Value needed = arith::ConstantIntOp::create(emitter, bytes, 32);
  launch.getDynamicSharedMemorySizeMutable().assign(
      asked ? emitter.createOrFold<arith::MaxSIOp>(asked, needed) : needed);
}

LogicalResult passArguments(Emitter &emitter, gpu::LaunchFuncOp launch,
                            LLVM::LLVMFuncOp kernel) {
  auto maps =
      kernel->getAttrOfType<ArrayAttr>(TileFerryDialect::kTensorMapsAttrName);
  SmallVector<Value> operands(launch.getKernelOperands());
  // Otherwise the launch is up to date, or the kernel takes whole descriptors.
  if (operands.size() + (maps ? maps.size() : 0) != kernel.getNumArguments())
    return success();
  for (auto [operand, type] : llvm::zip(operands, kernel.getArgumentTypes()))
    if (isa<MemRefType>(operand.getType()))
      operand = LLVM::IntToPtrOp::create(emitter, type,
                                         addressOf(emitter, operand).value());
  for (Attribute recipe : maps ? maps.getValue() : ArrayRef<Attribute>()) {
    FailureOr<Value> map =
        TensorMapBuilder(emitter, launch).build(cast<DictionaryAttr>(recipe));
    if (failed(map))
      return failure();
    operands.push_back(*map);
  }
  launch.getKernelOperandsMutable().assign(operands);
  return success();
}

struct UpdateLaunches : tf::impl::UpdateLaunchesPassBase<UpdateLaunches> {
  void runOnOperation() override {
    if (failed(updateLaunches(getOperation())))
      signalPassFailure();
  }
};

} // namespace

llvm::SmallSetVector<gpu::GPUModuleOp, 2>
tf::modulesLaunchedWithTensorMaps(Operation *root) {
  llvm::SmallSetVector<gpu::GPUModuleOp, 2> modules;
  for (const auto &[kernel, launches] : findLaunches(root))
    if (kernel->hasAttr(TileFerryDialect::kTensorMapsAttrName))
      modules.insert(kernel->getParentOfType<gpu::GPUModuleOp>());
  return modules;
}

LogicalResult tf::updateLaunches(Operation *root) {
  for (const auto &[kernel, launches] : findLaunches(root)) {
    for (gpu::LaunchFuncOp launch : launches) {
      Emitter emitter(launch.getLoc(), launch);
      if (auto bytes = kernel->getAttrOfType<IntegerAttr>(
              TileFerryDialect::kSharedBytesAttrName))
        askForSharedMemory(emitter, launch, bytes.getInt());
      if (auto lowered = dyn_cast<LLVM::LLVMFuncOp>(kernel);
          lowered && failed(passArguments(emitter, launch, lowered)))
        return failure();
    }
  }
  return success();
}
