//===- SourceLines.cpp - The source line of a location --------------------===//

#include "SourceLines.h"

#include "Wording.h"

#include "llvm/Support/FileSystem.h"

using namespace tf;
using namespace tf::report;

namespace {

constexpr uint64_t kMaxFileBytes = 64 << 20;
constexpr size_t kMaxLineBytes = 200;

/// A location may name anything, such as a pipe that never ends.
std::unique_ptr<llvm::MemoryBuffer> readPlainFile(llvm::StringRef path) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status) || !is_regular_file(status) ||
      status.getSize() > kMaxFileBytes)
    return nullptr;
  auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? std::move(*buffer) : nullptr;
}

} // namespace

std::string SourceLines::lineAt(const SourceLocation &location) {
  if (location.line <= 0)
    return "";
  auto [entry, isNew] = bufferIds.try_emplace(location.file);
  if (isNew)
    if (auto buffer = readPlainFile(location.file))
      entry->second = files.AddNewSourceBuffer(std::move(buffer), {});
  if (!entry->second)
    return "";
  const char *start =
      files.FindLocForLineAndColumn(entry->second, location.line, 1)
          .getPointer();
  if (!start)
    return "";
  const char *end = files.getMemoryBuffer(entry->second)->getBufferEnd();
  llvm::StringRef line = llvm::StringRef(start, end - start)
                             .ltrim(" \t")
                             .take_front(kMaxLineBytes + 1)
                             .split('\n')
                             .first.rtrim();
  return printable(line.take_front(kMaxLineBytes)) +
         (line.size() > kMaxLineBytes ? "..." : "");
}
