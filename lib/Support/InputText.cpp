//===- InputText.cpp - Reading a user's file, within limits ---------------===//

#include "tf/Support/InputText.h"

#include "tf/Support/Error.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

constexpr size_t kMaxIRMiB = 256;
constexpr int kMaxIRDepth = 500;

Expected<std::unique_ptr<MemoryBuffer>> tf::readInputFile(StringRef path,
                                                          size_t limitMiB) {
  bool isStandardInput = path == "-";
  Expected<fs::file_t> file =
      isStandardInput ? fs::getStdinHandle() : fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  scope_exit close([&] {
    if (!isStandardInput)
      consumeError(errorCodeToError(fs::closeFile(*file)));
  });
  SmallVector<char, 0> text;
  char chunk[fs::DefaultReadChunkSize];
  while (text.size() <= limitMiB << 20) {
    Expected<size_t> bytes = fs::readNativeFile(*file, chunk);
    if (!bytes)
      return bytes.takeError();
    if (*bytes == 0)
      return std::make_unique<SmallVectorMemoryBuffer>(
          std::move(text), isStandardInput ? "<stdin>" : path);
    text.append(chunk, chunk + *bytes);
  }
  return makeError("it passes the limit of {0} MiB", limitMiB);
}

bool tf::nestsDeeperThan(StringRef text, int levels) {
  int depth = 0;
  for (size_t i = 0; i < text.size() && depth <= levels; ++i) {
    switch (text[i]) {
    case '/':
      if (text.substr(i).starts_with("//"))
        i = std::min(text.find('\n', i), text.size());
      break;
    case '"':
      for (++i; i < text.size() && text[i] != '"'; ++i)
        i += text[i] == '\\';
      break;
    case '-':
      i += text.substr(i).starts_with("->");
      break;
    case '(':
    case '[':
    case '{':
    case '<':
      ++depth;
      break;
    case ')':
    case ']':
    case '}':
    case '>':
      depth -= depth > 0;
      break;
    default:
      break;
    }
  }
  return depth > levels;
}

Expected<std::unique_ptr<MemoryBuffer>> tf::readIRText(StringRef path) {
  auto file = readInputFile(path, kMaxIRMiB);
  if (!file)
    return makeError("cannot read '{0}': {1}", path,
                     toString(file.takeError()));
  StringRef text = (*file)->getBuffer();
  bool isBytecode = text.starts_with("ML\xefR");
  if (!isBytecode && nestsDeeperThan(text, kMaxIRDepth))
    return makeError("cannot read '{0}': it nests deeper than {1} levels", path,
                     kMaxIRDepth);
  if (text.consume_front("\xEF\xBB\xBF"))
    return MemoryBuffer::getMemBufferCopy(text, (*file)->getBufferIdentifier());
  return file;
}
