//===- Workarounds.cpp - Keeping LLVM and ptxas to the plan ---------------===//

#include "Workarounds.h"

#include "tf/Support/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace {

/// Whether an access goes to memory that is no thread's own and may change.
bool isCounted(const Instruction &access) {
  const Value *pointer = getLoadStorePointerOperand(&access);
  if (!pointer || access.isAtomic())
    return false;
  const Value *object = getUnderlyingObject(pointer);
  if (const auto *argument = dyn_cast<Argument>(object))
    return !argument->hasByValAttr();
  if (const auto *global = dyn_cast<GlobalVariable>(object))
    return !global->isConstant();
  return !isa<AllocaInst>(object);
}

/// The state space of a pointer, if PTX has volatile accesses there.
std::optional<StringRef> volatileSpaceOf(const Value &pointer) {
  switch (pointer.getType()->getPointerAddressSpace()) {
  case NVPTXAS::ADDRESS_SPACE_GENERIC:
    return "";
  case NVPTXAS::ADDRESS_SPACE_GLOBAL:
    return ".global";
  case NVPTXAS::ADDRESS_SPACE_SHARED:
    return ".shared";
  case NVPTXAS::ADDRESS_SPACE_SHARED_CLUSTER:
    return ".shared::cluster";
  default:
    return std::nullopt;
  }
}

/// One volatile access of `bytes`, up to 16, in inline PTX. It loads if
/// `stored` is null. The value is an integer of as many bytes.
Value *emitVolatile(IRBuilder<> &builder, StringRef space, Value *address,
                    unsigned bytes, Value *stored) {
  // PTX has no register of 8 bits, and takes 16 B as two registers.
  unsigned bits = std::clamp(bytes * 8, 16U, 64U), count = bytes > 8 ? 2 : 1;
  Type *word = builder.getIntNTy(bits), *whole = builder.getIntNTy(bytes * 8);
  SmallVector<Value *> operands;
  std::string constraints;
  for (unsigned index = 0; index < count; ++index) {
    constraints += formatv("{0}{1},", stored ? "" : "=",
                           bits == 16   ? "h"
                           : bits == 32 ? "r"
                                        : "l");
    if (stored)
      operands.push_back(builder.CreateZExtOrTrunc(
          builder.CreateLShr(stored, index * bits), word));
  }
  operands.push_back(address);
  bool isShort = builder.GetInsertBlock()->getDataLayout().getPointerTypeSize(
                     address->getType()) == 4;
  constraints += isShort ? "r,~{memory}" : "l,~{memory}";
  std::string data = count > 1 ? "{$0, $1}" : "$0",
              place = formatv("[${0}]", count);
  std::string text =
      formatv("{0}.volatile{1}{2}.b{3} {4}, {5};", stored ? "st" : "ld", space,
              count > 1 ? ".v2" : "", bytes * 8 / count, stored ? place : data,
              stored ? data : place);
  Type *result = stored      ? builder.getVoidTy()
                 : count > 1 ? StructType::get(word, word)
                             : word;
  auto types = to_vector(map_range(operands, std::mem_fn(&Value::getType)));
  Value *call = builder.CreateCall(
      InlineAsm::get(FunctionType::get(result, types, false), text, constraints,
                     /*hasSideEffects=*/true),
      operands);
  if (stored)
    return nullptr;
  if (count == 1)
    return builder.CreateTrunc(call, whole);
  auto half = [&](unsigned index) {
    return builder.CreateZExt(builder.CreateExtractValue(call, index), whole);
  };
  return builder.CreateOr(half(0), builder.CreateShl(half(1), bits));
}

/// Replaces a volatile load or store with inline PTX, in pieces that are as
/// wide as its alignment allows.
void spellOut(Instruction &access, StringRef space) {
  IRBuilder<> builder(&access);
  const DataLayout &layout = access.getDataLayout();
  Type *type = getLoadStoreType(&access);
  uint64_t bytes = layout.getTypeStoreSize(type);
  Type *exact = builder.getIntNTy(layout.getTypeSizeInBits(type)),
       *padded = builder.getIntNTy(bytes * 8);
  auto *store = dyn_cast<StoreInst>(&access);
  Value *bits = store ? builder.CreateZExt(builder.CreateBitOrPointerCast(
                                               store->getValueOperand(), exact),
                                           padded)
                      : ConstantInt::get(padded, 0);
  uint64_t widest =
      std::min<uint64_t>(getLoadStoreAlignment(&access).value(), 16);
  for (uint64_t offset = 0, piece; offset < bytes; offset += piece) {
    piece = bit_floor(std::min(widest, bytes - offset));
    Value *address = builder.CreateConstGEP1_64(
        builder.getInt8Ty(), getLoadStorePointerOperand(&access), offset);
    if (store)
      emitVolatile(builder, space, address, piece,
                   builder.CreateTrunc(builder.CreateLShr(bits, offset * 8),
                                       builder.getIntNTy(piece * 8)));
    else
      bits = builder.CreateOr(
          bits, builder.CreateShl(
                    builder.CreateZExt(
                        emitVolatile(builder, space, address, piece, nullptr),
                        padded),
                    offset * 8));
  }
  if (!store)
    access.replaceAllUsesWith(
        builder.CreateBitOrPointerCast(builder.CreateTrunc(bits, exact), type));
  access.eraseFromParent();
}

void setVolatile(Instruction &access, bool isVolatile) {
  if (auto *load = dyn_cast<LoadInst>(&access))
    load->setVolatile(isVolatile);
  else
    cast<StoreInst>(access).setVolatile(isVolatile);
}

/// Keeps a user's own volatile access from being unpinned with the others.
Error keepVolatile(Instruction &access) {
  const Value *pointer = getLoadStorePointerOperand(&access);
  Type *type = pointer ? getLoadStoreType(&access) : nullptr;
  if (isa<MemIntrinsic>(access) ||
      (type && (type->isAggregateType() ||
                (type->isVectorTy() && type->isPtrOrPtrVectorTy()))))
    return tf::makeError("'{0}' has a volatile access to a struct, an array or "
                         "a block of memory, which PTX has no instruction for; "
                         "access its numbers one by one",
                         access.getFunction()->getName());
  // An atomic access is ordered anyway, and the others have no `.volatile`.
  if (pointer && access.isAtomic())
    setVolatile(access, false);
  else if (pointer && isCounted(access))
    if (std::optional<StringRef> space = volatileSpaceOf(*pointer))
      spellOut(access, *space);
  return Error::success();
}

} // namespace

Error tf::pinAccesses(Module &module) {
  for (Function &function : module) {
    for (Instruction &access : make_early_inc_range(instructions(function))) {
      if (access.isVolatile()) {
        if (Error error = keepVolatile(access))
          return error;
      } else if (isCounted(access)) {
        setVolatile(access, true);
      }
    }
  }
  return Error::success();
}

std::string tf::unpinAccesses(StringRef ptx) {
  constexpr StringRef kWord = ".volatile";
  std::string result;
  bool inlineAssembly = false;
  for (StringRef line : split(ptx.rtrim('\n'), '\n')) {
    StringRef code = line.ltrim();
    if (code == "// begin inline asm" || code == "// end inline asm")
      inlineAssembly = code.contains("begin");
    size_t start = result.size();
    result.append(line).push_back('\n');
    if (!inlineAssembly &&
        (code.starts_with("ld.volatile.") || code.starts_with("st.volatile.")))
      result.erase(start + line.find(kWord), kWord.size());
  }
  return result;
}

std::string tf::widenMinAndMax(StringRef ptx) {
  static const Regex narrow(
      "^\t(min|max)\\.([us])16[ \t]+([^,]+), ([^,]+), ([^,]+);$");
  std::string result;
  for (StringRef line : split(ptx.rtrim('\n'), '\n')) {
    SmallVector<StringRef, 6> parts;
    if (line.starts_with("\tm") && narrow.match(line, &parts))
      result +=
          formatv("\t{{ .reg .b16 h, k; .reg .b32 a, b; mov.b16 h, {3}; "
                  "mov.b16 k, {4}; cvt.{1}32.{1}16 a, h; cvt.{1}32.{1}16 b, k; "
                  "{0}.{1}32 a, a, b; cvt.u16.u32 {2}, a; }",
                  parts[1], parts[2], parts[3], parts[4], parts[5]);
    else
      result += line;
    result += '\n';
  }
  return result;
}
