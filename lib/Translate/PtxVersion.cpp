//===- PtxVersion.cpp - The version of PTX that lowered IR needs ----------===//

#include "tf/Translate/PtxVersion.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace tf;

namespace {

/// sm_89 got its conversions to 8-bit floats in this version, after sm_90.
constexpr int kAdaFloat8PtxVersion = 81;

bool mentions(Operation *op, ArrayRef<StringRef> words) {
  StringRef text = op->getName().getStringRef();
  if (auto assembly = dyn_cast<LLVM::InlineAsmOp>(op))
    text = assembly.getAsmString();
  else if (auto call = dyn_cast<LLVM::CallIntrinsicOp>(op))
    text = call.getIntrin();
  return llvm::any_of(words,
                      [&](StringRef word) { return text.contains(word); });
}

/// Whether LLVM can learn of a greater alignment than an access states.
bool statesAlignment(Operation *op, int bytes) {
  if (auto variable = dyn_cast<LLVM::GlobalOp>(op))
    return variable.getAddrSpace() != unsigned(NVVM::NVVMMemorySpace::Shared);
  auto function = dyn_cast<FunctionOpInterface>(op);
  for (unsigned i = 0; function && i < function.getNumArguments(); ++i)
    if (auto stated = function.getArgAttrOfType<IntegerAttr>(
            i, LLVM::LLVMDialect::getAlignAttrName());
        stated && stated.getInt() >= bytes &&
        !function.getArgAttr(i, LLVM::LLVMDialect::getByValAttrName()))
      return true;
  return isa<LLVM::AssumeOp>(op);
}

bool hasWidestAccess(Operation *root, int widestBytes) {
  bool isCertain = false, isLargeEnough = false, mayInferAlignment = false;
  auto consider = [&](auto access, Type moved) {
    auto vector = dyn_cast<VectorType>(moved);
    if (!vector ||
        access.getAddr().getType().getAddressSpace() ==
            unsigned(NVVM::NVVMMemorySpace::Shared) ||
        int64_t(DataLayout().getTypeSize(vector)) < widestBytes)
      return;
    isLargeEnough = true;
    isCertain |=
        int64_t(access.getAlignment().value_or(widestBytes)) >= widestBytes;
  };
  root->walk([&](Operation *op) {
    if (auto load = dyn_cast<LLVM::LoadOp>(op))
      consider(load, load.getType());
    else if (auto store = dyn_cast<LLVM::StoreOp>(op))
      consider(store, store.getValue().getType());
    else if (isa<LLVM::InlineAsmOp>(op))
      isCertain |= mentions(op, {".v8.b32", ".v8.f32", ".v4.b64", ".v4.f64"});
    else
      mayInferAlignment |= statesAlignment(op, widestBytes);
  });
  return isCertain || (isLargeEnough && mayInferAlignment);
}

} // namespace

int tf::oldestPtxVersion(Operation *root, const Target &target) {
  if (target.widestGlobalPtxVersion > target.ptxVersion &&
      hasWidestAccess(root, target.widestGlobalBytes))
    return target.widestGlobalPtxVersion;
  auto findFloat8 = [](Operation *op) {
    return WalkResult(failure(mentions(op, {"e4m3x2", "e5m2x2", "f8x2"})));
  };
  if (target.architecture == 89 && root->walk(findFloat8).wasInterrupted())
    return kAdaFloat8PtxVersion;
  return target.ptxVersion;
}
