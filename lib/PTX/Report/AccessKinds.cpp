//===- AccessKinds.cpp - What a report calls each kind of access ----------===//

#include "AccessKinds.h"

#include "llvm/ADT/StringExtras.h"

using namespace tf;
using namespace tf::ptx;
using llvm::StringRef;

/// The first words of the opcode: "wmma.load".
static std::string stemOf(StringRef opcode, size_t words) {
  llvm::SmallVector<StringRef> parts;
  opcode.split(parts, '.');
  return llvm::join(llvm::ArrayRef(parts).take_front(words), ".");
}

static AccessKind kindOfAtomic(const Access &access, StringRef opcode,
                               Space space) {
  // ptxas builds these from a loop of shared loads and swaps.
  bool isEmulated = space == Space::Shared && !opcode.contains(".exch") &&
                    !opcode.contains(".cas") && !opcode.ends_with("u32") &&
                    !opcode.ends_with("s32") && !opcode.ends_with("b32");
  return {stemOf(opcode, 1) + (access.space == Space::Shared   ? ".shared"
                               : access.space == Space::Global ? ".global"
                                                               : ""),
          "atomic", "the model has no rule for atomics", isEmulated};
}

static AccessKind kindOfUncosted(const Access &access, StringRef opcode,
                                 Space space) {
  constexpr StringRef kBulk = "the model has no rule for a bulk copy (TMA)";
  if (access.isPrefetch)
    return {stemOf(opcode, opcode.contains(".bulk") ? 4 : 1), "prefetch",
            "the model has no caches"};
  if (access.isBulk())
    return {access.isTensor ? "cp.async.bulk.tensor" : "cp.async.bulk",
            access.operation == Access::BulkLoad ? "TMA, global to shared"
                                                 : "TMA, shared to global",
            kBulk};
  if (opcode.contains(".bulk"))
    return {stemOf(opcode, 4), "TMA", kBulk};
  if (access.operation == Access::Atomic)
    return kindOfAtomic(access, opcode, space);
  if (access.operation == Access::Call)
    return {"call", "a call that is not followed",
            "its target is indirect, has no body in this file or recurses too "
            "deeply",
            true};
  if (space == Space::Tensor)
    return {stemOf(opcode, 2), "tensor memory",
            "the model has no rule for tensor memory"};
  std::string mnemonic = stemOf(opcode, 1);
  if (access.isReadOnly && (mnemonic == "wgmma" || mnemonic == "tcgen05"))
    return {stemOf(opcode, 2), "shared to tensor cores",
            "the model has no rule for what the tensor cores read"};
  if (llvm::is_contained({"tex", "tld4", "suld", "sust", "sured"}, mnemonic))
    return {mnemonic, "texture or surface",
            "the model has no rule for textures"};
  return {stemOf(opcode, 2), "memory access",
          "the model has no rule for this instruction",
          llvm::is_contained(
              {"ld", "st", "ldmatrix", "stmatrix", "wmma", "cp", "tensormap"},
              mnemonic)};
}

AccessKind ptx::kindOfAccess(const Program &program, const Op &op,
                             Space space) {
  const Access &access = program.accesses[op.access];
  std::string opcode = program.opcodeOf(op.origin);
  if (access.operation > Access::AsyncCopy)
    return kindOfUncosted(access, opcode, space);
  if (access.operation == Access::AsyncCopy)
    return {access.bypassesL1 ? "cp.async.cg" : "cp.async.ca",
            "global to shared"};
  bool loads = access.isLoad();
  std::string verb = loads ? "ld" : "st";
  switch (space) {
  case Space::Shared: {
    bool isPlain =
        access.operation == Access::Load || access.operation == Access::Store;
    return {isPlain ? verb + ".shared"
                    : stemOf(opcode, opcode.starts_with("wmma") ? 2 : 1),
            loads ? "shared to registers" : "registers to shared"};
  }
  case Space::Local:
    return {verb + ".local",
            loads ? "local to registers" : "registers to local",
            "local memory is not costed: ptxas decides what stays there"};
  case Space::Const:
  case Space::Param:
    return {verb + (space == Space::Const ? ".const" : ".param"),
            "constant to registers",
            "the model has no rule for lanes that read different constants"};
  default:
    return {verb + ".global",
            loads ? "global to registers" : "registers to global"};
  }
}
