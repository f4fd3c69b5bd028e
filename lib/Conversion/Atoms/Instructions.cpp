//===- Instructions.cpp - One ld or st each -------------------------------===//
//
// LLVM has no predicated accesses. A branch around each would keep a thread
// from having several in flight, and lets LLVM copy their neighbours into both
// arms, which makes two requests of one. So those are inline PTX, as are the
// accesses that ptxas must not join.
//
//===----------------------------------------------------------------------===//

#include "Instructions.h"

#include "PtxasWorkarounds.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tf;

namespace {

using Values = SmallVector<Value>;

bool isShared(Value pointer) {
  return cast<LLVM::LLVMPointerType>(pointer.getType()).getAddressSpace() ==
         unsigned(NVVM::NVVMMemorySpace::Shared);
}

bool needsAssembly(const Instruction &access) {
  return access.keepApart || access.prefetchBytes || access.isWhole ||
         !access.runs.is(1);
}

/// Operands 0 and up are the words. `data` is what a store writes, or what a
/// load leaves in the threads that skip it.
Values emitAssembly(Emitter &emitter, const Instruction &access, bool loads,
                    Values data) {
  int words = wordsIn(access.widthBytes);
  bool shared = isShared(access.pointer);
  SmallVector<std::string> constraints(words, loads ? "=r" : "r"), registers;
  for (int word = 0; word < words; ++word)
    registers.push_back("$" + std::to_string(word));
  Values operands = loads ? Values() : data;
  operands.push_back(emitAddress(emitter, access.pointer).value());
  constraints.push_back(shared ? "r" : "l");

  std::string text;
  if (!access.runs.is(1)) {
    text = llvm::formatv("@${0} ", words + 1);
    operands.push_back(access.runs.emit(emitter, 1));
    constraints.push_back("b");
    for (int word = 0; loads && word < words; ++word) {
      operands.push_back(data[word]);
      constraints.push_back(std::to_string(word));
    }
  }
  constraints.push_back("~{memory}");
  std::string list = llvm::join(registers, ", "),
              address = llvm::formatv("[${0}]", words);
  if (words > 1)
    list = "{" + list + "}";
  StringRef order = access.keepApart || (access.isWhole && shared)
                        ? qualifierAgainstMerging(shared)
                        : "";
  std::string space = shared ? "shared" : "global";
  if (access.prefetchBytes)
    space += llvm::formatv(".L2::{0}B", access.prefetchBytes);
  text += llvm::formatv("{0}{1}.{2}.{3} {4}, {5};", loads ? "ld" : "st", order,
                        space,
                        words > 1 ? "v" + std::to_string(words) + ".b32"
                                  : "b" + std::to_string(access.widthBytes * 8),
                        loads ? list : address, loads ? address : list);
  // The qualifier is only for ptxas. This comment tells the CPU executor that
  // the access still races like any other copy's.
  if (!order.empty())
    text += " // weak";

  Value result =
      emitInlinePTX(emitter, loads ? structOfWords(emitter, words) : Type(),
                    text, llvm::join(constraints, ","), operands);
  return loads ? fieldsOf(emitter, result, words) : Values();
}

Words loadPlain(Emitter &emitter, const Instruction &load) {
  int words = wordsIn(load.widthBytes);
  Type type = emitter.getIntegerType(std::min(load.widthBytes * 8, kWordBits));
  Value loaded = LLVM::LoadOp::create(
      emitter, words > 1 ? VectorType::get(words, type) : type, load.pointer,
      load.widthBytes);
  if (words > 1)
    return splitVector(emitter, loaded);
  if (type != emitter.getI32Type())
    loaded = LLVM::ZExtOp::create(emitter, emitter.getI32Type(), loaded);
  return {{emitter, loaded}};
}

} // namespace

Values tf::emitWords(Emitter &emitter, ArrayRef<Integer> words) {
  Values values;
  for (const Integer &word : words)
    values.push_back(word.emit(emitter, kWordBits));
  return values;
}

Type tf::structOfWords(Emitter &emitter, int count) {
  Type word = emitter.getI32Type();
  return count == 1 ? word
                    : LLVM::LLVMStructType::getLiteral(
                          emitter.getContext(), SmallVector<Type>(count, word));
}

Values tf::fieldsOf(Emitter &emitter, Value aggregate, int count) {
  if (count == 1)
    return {aggregate};
  Values fields;
  for (int64_t index = 0; index < count; ++index)
    fields.push_back(LLVM::ExtractValueOp::create(emitter, aggregate, index));
  return fields;
}

Words tf::wordsOf(Emitter &emitter, ArrayRef<Value> values) {
  Words words;
  for (Value word : values)
    words.emplace_back(emitter, word);
  return words;
}

Values tf::emitIf(Emitter &emitter, Integer condition, TypeRange types,
                  function_ref<Values()> then,
                  function_ref<Values()> otherwise) {
  if (condition.is(1))
    return then();
  if (condition.is(0))
    return otherwise ? otherwise() : Values();
  auto branch = scf::IfOp::create(emitter, types, condition.value(),
                                  /*addThenBlock=*/true,
                                  /*addElseBlock=*/bool(otherwise));
  OpBuilder::InsertionGuard guard(emitter);
  emitter.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(emitter, then());
  if (otherwise) {
    emitter.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(emitter, otherwise());
  }
  return branch.getResults();
}

Integer tf::emitAddress(Emitter &emitter, Value pointer) {
  Type type = emitter.getIntegerType(isShared(pointer) ? 32 : 64);
  return {emitter, LLVM::PtrToIntOp::create(emitter, type, pointer)};
}

Words tf::emitLoad(Emitter &emitter, const Instruction &load,
                   function_ref<Words()> otherwise) {
  if (!needsAssembly(load))
    return loadPlain(emitter, load);
  Values loaded;
  if (!load.runs.is(1))
    loaded = otherwise
                 ? emitWords(emitter, otherwise())
                 : Values(wordsIn(load.widthBytes),
                          LLVM::UndefOp::create(emitter, emitter.getI32Type()));
  return wordsOf(emitter, emitAssembly(emitter, load, /*loads=*/true, loaded));
}

void tf::emitStore(Emitter &emitter, const Instruction &store,
                   ArrayRef<Integer> words) {
  if (needsAssembly(store)) {
    emitAssembly(emitter, store, /*loads=*/false, emitWords(emitter, words));
  } else {
    Value data = words.size() > 1
                     ? joinVector(emitter, words)
                     : words[0].emit(emitter, store.widthBytes * 8);
    LLVM::StoreOp::create(emitter, data, store.pointer, store.widthBytes);
  }
}
