//===- InputText.cpp - The text of a file of IR, made safe to parse -------===//

#include "tf/Support/InputText.h"

#include "tf/Support/Error.h"

using namespace llvm;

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

Expected<std::unique_ptr<MemoryBuffer>> tf::readIRText(StringRef path) {
  auto file = MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return makeError("cannot read '{0}': {1}", path, file.getError().message());
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  bool isBytecode = text.starts_with("ML\xefR");
  if (!isBytecode && nestsTooDeeply(text))
    return makeError("cannot read '{0}': it nests deeper than {1} levels", path,
                     kMaxDepth);
  return MemoryBuffer::getMemBufferCopy(text, (*file)->getBufferIdentifier());
}
