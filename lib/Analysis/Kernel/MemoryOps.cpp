//===- MemoryOps.cpp - Which ops of any dialect touch which memory --------===//

#include "tf/Analysis/MemoryOps.h"

#include "tf/Analysis/Surroundings.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/VectorInterfaces.h"

using namespace mlir;
using namespace tf;

namespace {

MemorySpace spaceNumbered(uint64_t number) {
  switch (number) {
  case uint64_t(NVVM::NVVMMemorySpace::Global):
    return MemorySpace::Global;
  case uint64_t(NVVM::NVVMMemorySpace::Shared):
    return MemorySpace::Shared;
  case uint64_t(NVVM::NVVMMemorySpace::Constant):
    return MemorySpace::Constant;
  case uint64_t(NVVM::NVVMMemorySpace::Local):
    return MemorySpace::Private;
  default:
    return MemorySpace::Unknown;
  }
}

bool takesAddress(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), [](Type type) {
    return isa<BaseMemRefType>(type) ||
           isa<LLVM::LLVMPointerType>(getElementTypeOrSelf(type));
  });
}

bool startsWithAny(StringRef name, ArrayRef<StringRef> prefixes) {
  return llvm::any_of(
      prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

/// PTX writes every address in brackets, but for the descriptors of wgmma.
bool assemblyMovesBytes(StringRef text) {
  for (StringRef statement : llvm::split(text, ';'))
    if (statement.contains("wgmma.mma") ||
        (statement.contains('[') &&
         (!statement.contains("mbarrier.") || statement.contains(".async"))))
      return true;
  return false;
}

bool callMovesBytes(CallOpInterface call) {
  auto callee =
      dyn_cast_if_present<FunctionOpInterface>(call.resolveCallable());
  if (!callee)
    return true;
  // libdevice and LLVM's intrinsics touch only what they are given.
  return callee.isExternal() &&
         (takesAddress(call) ||
          !startsWithAny(callee.getName(), {"__nv_", "llvm."}));
}

} // namespace

MemorySpace tf::memorySpaceOf(Value address) {
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(address.getType()))
    return address.getDefiningOp<LLVM::AllocaOp>()
               ? MemorySpace::Private
               : spaceNumbered(pointer.getAddressSpace());
  auto type = dyn_cast<BaseMemRefType>(address.getType());
  if (!type)
    return MemorySpace::Unknown;
  Attribute space = type.getMemorySpace();
  if (!space)
    return bufferOf(address).getDefiningOp<memref::AllocaOp>()
               ? MemorySpace::Private
               : MemorySpace::Global;
  if (auto numbered = dyn_cast<IntegerAttr>(space))
    return spaceNumbered(numbered.getValue().getLimitedValue());
  if (auto named = dyn_cast<NVVM::NVVMMemorySpaceAttr>(space))
    return spaceNumbered(uint64_t(named.getValue()));
  auto named = dyn_cast<gpu::AddressSpaceAttr>(space);
  if (!named)
    return MemorySpace::Unknown;
  if (named.getValue() == gpu::AddressSpace::Global)
    return MemorySpace::Global;
  return named.getValue() == gpu::AddressSpace::Workgroup
             ? MemorySpace::Shared
             : MemorySpace::Private;
}

bool tf::movesBytes(Operation *op) {
  if (isa_and_present<arith::ArithDialect>(op->getDialect()))
    return false;
  if (auto assembly = dyn_cast<LLVM::InlineAsmOp>(op))
    return assemblyMovesBytes(assembly.getAsmString());
  if (auto assembly = dyn_cast<NVVM::InlinePtxOp>(op))
    return assemblyMovesBytes(assembly.getPtxCode());
  if (auto call = dyn_cast<CallOpInterface>(op))
    return callMovesBytes(call);
  StringRef name = op->getName().getStringRef();
  // These take no address, or claim no effect.
  if (isa<gpu::AllReduceOp, VectorTransferOpInterface>(op) ||
      startsWithAny(name, {"nvgpu.tma.async", "nvgpu.warpgroup.mma.store",
                           "nvvm.wgmma.mma", "nvvm.tcgen05.mma",
                           "nvvm.tcgen05.cp", "llvm.intr.masked"}) ||
      name == "nvgpu.warpgroup.mma")
    return true;
  if (isa<CallableOpInterface, gpu::LaunchOp>(op) ||
      (op->isRegistered() && op->hasTrait<OpTrait::IsTerminator>()) ||
      startsWithAny(name, {"nvvm.mbarrier", "nvgpu.mbarrier", "nvvm.fence",
                           "nvvm.cp.async.mbarrier", "llvm.intr.lifetime",
                           "llvm.intr.assume", "llvm.intr.dbg"}))
    return false;
  if (isa<MemoryEffectOpInterface>(op)
          ? !hasEffect<MemoryEffects::Read>(op) &&
                !hasEffect<MemoryEffects::Write>(op)
          : op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
    return false;
  // In these dialects an op with no address has effects only to stay in place.
  constexpr StringRef kAddressedDialects[] = {
      "affine", "arith", "cf",  "gpu", "llvm",  "memref",
      "nvgpu",  "nvvm",  "scf", "tf",  "vector"};
  return takesAddress(op) ||
         !llvm::is_contained(kAddressedDialects,
                             op->getName().getDialectNamespace());
}
