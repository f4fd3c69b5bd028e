//===- SourceLines.cpp - The source line of a location --------------------===//

#include "SourceLines.h"

#include "Wording.h"

#include "tf/Support/InputText.h"

#include "llvm/Support/FileSystem.h"

using namespace tf;
using namespace tf::report;

namespace {

constexpr size_t kMaxFileMiB = 64;
/// Generated code may have all its accesses on one line.
constexpr size_t kMaxSearchedBytes = 4096;
constexpr size_t kMaxLineBytes = 200;

/// A location may name anything, such as a pipe that never ends.
std::unique_ptr<llvm::MemoryBuffer> readPlainFile(llvm::StringRef path) {
  llvm::sys::fs::file_status status;
  if (path == "-" || llvm::sys::fs::status(path, status) ||
      !is_regular_file(status) || status.getSize() > kMaxFileMiB << 20)
    return nullptr;
  return llvm::expectedToOptional(readInputText(path, kMaxFileMiB))
      .value_or(nullptr);
}

} // namespace

llvm::StringRef SourceLines::wholeLine(llvm::StringRef file, int line) {
  if (line <= 0)
    return "";
  auto [entry, isNew] = bufferIds.try_emplace(file);
  if (isNew)
    if (auto buffer = readPlainFile(file))
      entry->second = files.AddNewSourceBuffer(std::move(buffer), {});
  if (!entry->second)
    return "";
  auto startOf = [&, id = entry->second](unsigned number) {
    return files.FindLocForLineAndColumn(id, number, 1).getPointer();
  };
  const char *start = startOf(line), *end = startOf(unsigned(line) + 1);
  if (!start)
    return "";
  if (!end)
    end = files.getMemoryBuffer(entry->second)->getBufferEnd();
  return llvm::StringRef(start, end - start).take_front(kMaxSearchedBytes);
}

std::string SourceLines::lineAt(const SourceLocation &location) {
  llvm::StringRef line = wholeLine(location.file, location.line).trim();
  return printable(line.take_front(kMaxLineBytes)) +
         (line.size() > kMaxLineBytes ? "..." : "");
}
