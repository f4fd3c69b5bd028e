//===- InputModule.cpp - A file of IR, read for a tool --------------------===//

#include "tf/Translate/InputModule.h"

#include "mlir/Parser/Parser.h"

using namespace mlir;

namespace {

constexpr int kMaxDepth = 500;

/// MLIR's parser recurses without a limit.
bool nestsTooDeeply(StringRef text) {
  int depth = 0;
  while (!text.empty() && depth <= kMaxDepth) {
    if (text.consume_front("//")) {
      text = text.split('\n').second;
    } else if (text.consume_front("\"")) {
      while (!text.empty() && !text.consume_front("\""))
        text = text.substr(text.starts_with("\\") ? 2 : 1);
    } else if (!text.consume_front("->")) {
      depth += StringRef("([{<").contains(text.front());
      depth -= depth && StringRef(")]}>").contains(text.front());
      text = text.drop_front();
    }
  }
  return depth > kMaxDepth;
}

} // namespace

OwningOpRef<ModuleOp> tf::readModule(StringRef path, llvm::SourceMgr &sources,
                                     MLIRContext &context) {
  auto fail = [&](const Twine &reason) {
    emitError(UnknownLoc::get(&context))
        << "cannot read '" << path << "': " << reason;
    return nullptr;
  };
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return fail(file.getError().message());
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  bool isBytecode = text.starts_with("ML\xefR");
  if (!isBytecode && nestsTooDeeply(text))
    return fail("it nests deeper than " + Twine(kMaxDepth) + " levels");
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(
                                 text, (*file)->getBufferIdentifier()),
                             {});
  return parseSourceFile<ModuleOp>(sources, &context);
}
