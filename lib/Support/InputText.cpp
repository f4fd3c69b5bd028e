//===- InputText.cpp - Reading a user's file, within limits ---------------===//

#include "tf/Support/InputText.h"

#include "tf/Support/Error.h"
#include "tf/Support/FileGuard.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

constexpr size_t kMaxIRMiB = 256;
constexpr int kMaxIRDepth = 500;

Expected<std::unique_ptr<MemoryBuffer>> tf::readInputFile(StringRef path,
                                                          size_t limitMiB) {
  recordInput(path);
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

/// Text that was pasted from a web page or a chat has these for its spaces.
static SmallVector<char, 0> withoutNoBreakSpaces(StringRef text) {
  SmallVector<char, 0> plain;
  plain.reserve(text.size() + 1);
  bool isQuoted = false;
  while (!text.empty()) {
    if (!isQuoted && text.consume_front("\xC2\xA0")) {
      plain.push_back(' ');
      continue;
    }
    isQuoted = text.front() != '\n' && isQuoted != (text.front() == '"');
    plain.push_back(text.front());
    text = text.drop_front();
  }
  return plain;
}

static Expected<std::unique_ptr<MemoryBuffer>>
decodeText(const MemoryBuffer &file) {
  StringRef text = file.getBuffer();
  ArrayRef<char> bytes(text.data(), text.size());
  std::string converted;
  if (hasUTF16ByteOrderMark(bytes)) {
    if (bytes.size() % 2 || !convertUTF16ToUTF8String(bytes, converted))
      return tf::makeError("it starts as UTF-16, but is not valid UTF-16");
    text = converted;
  }
  text.consume_front("\xEF\xBB\xBF");
  if (text.take_front(2).contains('\0'))
    return tf::makeError("it is neither UTF-8 nor UTF-16 with a byte order "
                         "mark; save it as UTF-8");
  return std::make_unique<SmallVectorMemoryBuffer>(withoutNoBreakSpaces(text),
                                                   file.getBufferIdentifier());
}

Expected<std::unique_ptr<MemoryBuffer>> tf::readInputText(StringRef path,
                                                          size_t limitMiB) {
  auto file = readInputFile(path, limitMiB);
  if (!file)
    return file;
  return decodeText(**file);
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
  if (file && (*file)->getBuffer().starts_with("ML\xefR"))
    return file;
  if (file)
    file = decodeText(**file);
  if (!file)
    return makeError("cannot read '{0}': {1}", path,
                     toString(file.takeError()));
  if (nestsDeeperThan((*file)->getBuffer(), kMaxIRDepth))
    return makeError("cannot read '{0}': it nests deeper than {1} levels", path,
                     kMaxIRDepth);
  return file;
}
