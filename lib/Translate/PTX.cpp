//===- PTX.cpp - From lowered IR to PTX -----------------------------------===//

#include "tf/Translate/PTX.h"

#include "Backend.h"

#include "tf/Support/Error.h"
#include "tf/Translate/PtxVersion.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace tf;

namespace {

struct Destination {
  const Target *target;
  std::unique_ptr<llvm::TargetMachine> machine;
};

llvm::Expected<Destination> destinationOf(gpu::GPUModuleOp module) {
  ArrayAttr targets = module.getTargetsAttr();
  auto nvvm = targets && targets.size() == 1
                  ? dyn_cast<NVVM::NVVMTargetAttr>(targets[0])
                  : nullptr;
  if (!nvvm)
    return makeError("the gpu.module needs exactly one #nvvm.target");
  if (nvvm.getTriple() != kPTXTriple)
    return makeError("the triple is '{0}', but only {1} is supported",
                     nvvm.getTriple(), kPTXTriple);
  llvm::Expected<const Target &> target = lookupTarget(nvvm.getChip());
  if (!target)
    return target.takeError();

  // The attribute's default version is too old for every target.
  int ptxVersion = oldestPtxVersion(module, *target);
  if (StringRef features = nvvm.getFeatures(); !features.empty()) {
    int asked;
    if (!features.consume_front("+ptx") || features.getAsInteger(10, asked))
      return makeError("the features are '{0}', but only +ptxNN is supported",
                       nvvm.getFeatures());
    ptxVersion = std::max(ptxVersion, asked);
  }
  auto machine = createTargetMachine(*target, ptxVersion);
  if (!machine)
    return machine.takeError();
  return Destination{&*target, std::move(*machine)};
}

bool hasInstruction(const Target &target, Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name.starts_with("nvvm.cp.async.bulk"))
    return target.hasBulkCopy;
  if (name.starts_with("nvvm.cp.async"))
    return target.hasAsyncCopy;
  if (isa<NVVM::LdMatrixOp>(op))
    return target.hasLoadMatrix;
  return !isa<NVVM::StMatrixOp>(op) || target.hasStoreMatrix;
}

/// LLVM renames only the symbols that are private to the module.
bool isPTXIdentifier(StringRef name) {
  static const llvm::Regex identifier(
      "^([a-zA-Z]|[_$][a-zA-Z0-9_$])[a-zA-Z0-9_$]*$");
  return identifier.match(name) && name != "WARP_SZ";
}

/// LLVM would print any other name as it is, for ptxas to read as PTX.
template <typename SymbolOp>
LogicalResult checkName(SymbolOp symbol, StringRef noun) {
  StringRef name = symbol.getSymName();
  if (symbol.getLinkage() == LLVM::Linkage::Private ||
      symbol.getLinkage() == LLVM::Linkage::Internal || isPTXIdentifier(name))
    return success();
  static const llvm::Regex intrinsic("^llvm(\\.[a-zA-Z0-9_]+)+$");
  if (intrinsic.match(name))
    return success();
  return emitError(symbol.getLoc())
         << "PTX cannot name a " << noun << " '" << name
         << "'; start with a letter, and use only letters, digits and '_'";
}

LogicalResult checkSignature(LLVM::LLVMFuncOp function) {
  if (failed(checkName(function, "function")))
    return failure();
  if (!function->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName()))
    return success();
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (auto integer = dyn_cast<IntegerType>(type);
        integer &&
        !llvm::is_contained({1U, 8U, 16U, 32U, 64U, 128U}, integer.getWidth()))
      return emitError(function.getLoc())
             << "argument " << index << " has " << integer.getWidth()
             << " bits, but a kernel takes scalars of 1, 8, 16, 32, 64 or 128";
  return success();
}

LogicalResult checkOps(gpu::GPUModuleOp module, const Target &target) {
  auto check = [&](Operation *op) -> WalkResult {
    if (!isa_and_present<LLVM::LLVMDialect, NVVM::NVVMDialect>(
            op->getDialect()))
      return emitError(op->getLoc())
             << "'" << op->getName()
             << "' is not lowered; run tf-opt --tf-lower-to-nvvm first";
    if (!hasInstruction(target, op))
      return emitError(op->getLoc())
             << target.name << " has no instruction for '" << op->getName()
             << "'";
    if (auto variable = dyn_cast<LLVM::GlobalOp>(op))
      return checkName(variable, "variable");
    auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
    return function ? checkSignature(function) : success();
  };
  return failure(
      module.getBody()->walk<WalkOrder::PreOrder>(check).wasInterrupted());
}

std::unique_ptr<llvm::Module> exportModule(gpu::GPUModuleOp original,
                                           const llvm::TargetMachine &machine,
                                           llvm::LLVMContext &context,
                                           bool lineInfo) {
  OwningOpRef<ModuleOp> holder = ModuleOp::create(original.getLoc());
  OpBuilder builder = OpBuilder::atBlockEnd(holder->getBody());
  Operation *module = builder.clone(*original);
  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  builder.getStringAttr(kPTXTriple));
  if (lineInfo) {
    PassManager passes(original.getContext());
    passes.enableVerifier(false);
    passes.addPass(LLVM::createDIScopeForLLVMFuncOpPass(
        {.emissionKind = LLVM::DIEmissionKind::DebugDirectivesOnly}));
    if (failed(passes.run(*holder)))
      return nullptr;
  }
  module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  builder.getStringAttr(
                      machine.createDataLayout().getStringRepresentation()));
  return translateModuleToLLVMIR(module, context, original.getName());
}

} // namespace

void tf::registerPTXTranslation(DialectRegistry &registry) {
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
}

FailureOr<std::string> tf::translateToPTX(gpu::GPUModuleOp module,
                                          const TranslateOptions &options) {
  llvm::Expected<Destination> destination = destinationOf(module);
  if (!destination)
    return emitError(module.getLoc(), llvm::toString(destination.takeError()));
  if (failed(checkOps(module, *destination->target)))
    return failure();

  auto context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> exported =
      exportModule(module, *destination->machine, *context, options.lineInfo);
  if (!exported)
    return emitError(module.getLoc(), "cannot translate this to LLVM IR");
  llvm::Expected<std::string> ptx =
      compileToPTX(std::move(context), std::move(exported),
                   *destination->machine, options.libdevice);
  if (!ptx)
    return emitError(module.getLoc(), llvm::toString(ptx.takeError()));
  return std::move(*ptx);
}
