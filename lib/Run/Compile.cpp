//===- Compile.cpp - From one kernel to its PTX and its launch ------------===//

#include "tf/Run/Compile.h"

#include "tf/Analysis/EfficiencyAnalysis.h"
#include "tf/Analysis/Surroundings.h"
#include "tf/Pipelines/Registration.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace tf;

namespace {

/// A module with a copy of `kernel`, and of all beside it that is no kernel.
OwningOpRef<ModuleOp> isolate(gpu::GPUFuncOp kernel, const Target &target,
                              const CompileOptions &options) {
  auto home = kernel->getParentOfType<gpu::GPUModuleOp>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(home.getLoc());
  OpBuilder builder = OpBuilder::atBlockEnd(module->getBody());
  auto copy = cast<gpu::GPUModuleOp>(builder.cloneWithoutRegions(*home));
  if (options.target || !copy.getTargetsAttr()) {
    MLIRContext *context = kernel.getContext();
    context->loadDialect<NVVM::NVVMDialect>();
    copy.setTargetsAttr(builder.getArrayAttr(NVVM::NVVMTargetAttr::get(
        context, /*optLevel=*/3, kPTXTriple, target.name)));
  }

  builder.createBlock(&copy.getBodyRegion());
  for (Operation &op : *home.getBody())
    if (auto other = dyn_cast<gpu::GPUFuncOp>(op); !other || !other.isKernel())
      builder.clone(op);
  auto function = cast<gpu::GPUFuncOp>(builder.clone(*kernel));
  if (options.grid)
    function.setKnownGridSize(
        SmallVector<int32_t>(options.grid->begin(), options.grid->end()));
  return module;
}

LogicalResult runPasses(ModuleOp module, StringRef pipeline) {
  auto passes = PassManager::on<ModuleOp>(module.getContext());
  if (failed(parsePassPipeline(pipeline, passes)))
    return failure();
  return passes.run(module);
}

LogicalResult analyze(ModuleOp module, Result &report) {
  if (failed(runPasses(module, "tf-plan-copies,tf-assign-threads")))
    return failure();
  FailureOr<EfficiencyAnalysis> analysis =
      EfficiencyAnalysis::run(module, /*targetSpelling=*/"", {});
  if (failed(analysis))
    return failure();
  if (llvm::Error error = analysis->toResult().moveInto(report))
    return emitError(module.getLoc(), llvm::toString(std::move(error)));
  return success();
}

runtime::TensorMapRecipe readTensorMap(DictionaryAttr map) {
  runtime::TensorMapRecipe recipe{
      map.getAs<IntegerAttr>("buffer").getInt(),
      map.getAs<IntegerAttr>("swizzle_bytes").getInt()};
  for (auto entries :
       map.getAs<ArrayAttr>("dimensions").getAsRange<DenseI64ArrayAttr>())
    recipe.dimensions.push_back(
        {entries[0], entries[1], entries[2], entries[3], entries[4] != 0});
  return recipe;
}

LogicalResult readLaunch(Operation *lowered, runtime::Signature &signature) {
  for (auto [name, extents] : {std::pair("tf.grid", &signature.grid),
                               std::pair("tf.block", &signature.block)}) {
    auto values = lowered->getAttrOfType<DenseI32ArrayAttr>(name);
    if (!values)
      return emitError(lowered->getLoc(), "to be run, a kernel needs "
                                          "known_block_size, and "
                                          "known_grid_size or --grid");
    llvm::copy(values.asArrayRef().take_front(3), extents->begin());
  }
  if (auto bytes = lowered->getAttrOfType<IntegerAttr>("tf.shared_bytes"))
    signature.sharedBytes = bytes.getInt();
  if (auto maps = lowered->getAttrOfType<ArrayAttr>("tf.tensor_maps"))
    for (auto map : maps.getAsRange<DictionaryAttr>())
      signature.tensorMaps.push_back(readTensorMap(map));
  return success();
}

} // namespace

void tf::registerForRunning(DialectRegistry &registry) {
  registerTileFerry(registry);
  registerPTXTranslation(registry);
}

FailureOr<CompiledKernel> tf::compileKernel(gpu::GPUFuncOp kernel,
                                            const CompileOptions &options,
                                            Lowering lowering) {
  llvm::Expected<const Target &> target =
      targetOf(kernel, options.target ? options.target->name : "");
  if (!target)
    return emitError(kernel.getLoc(), llvm::toString(target.takeError()));
  CompiledKernel compiled{.signature = {.kernel = kernel.getName().str()},
                          .target = &*target};
  OwningOpRef<ModuleOp> module = isolate(kernel, *target, options);
  bool planned = lowering == Lowering::Planned;
  if (failed(mlir::verify(*module)) ||
      (planned && options.report &&
       failed(analyze(*module, compiled.report))) ||
      failed(runPasses(*module, planned ? "tf-lower-to-nvvm{remarks=false}"
                                        : "tf-lower-to-nvvm{scalar=true}")))
    return failure();

  auto lowered = *module->getOps<gpu::GPUModuleOp>().begin();
  if (failed(readLaunch(lowered.lookupSymbol(kernel.getName()),
                        compiled.signature)))
    return failure();
  FailureOr<std::string> ptx = translateToPTX(lowered, options.translate);
  if (failed(ptx))
    return failure();
  compiled.ptx = std::move(*ptx);
  return compiled;
}
