//===- FileGuard.cpp - No output replaces an input ------------------------===//

#include "tf/Support/FileGuard.h"

#include "tf/Support/Error.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <mutex>
#include <set>

using namespace tf;
using llvm::StringRef;
namespace fs = llvm::sys::fs;

namespace {

constexpr StringRef kStandardInput = "/dev/stdin";

struct Record {
  std::mutex mutex;
  int guards = 0;
  std::set<std::string> inputs, outputs;
};

Record &theRecord() {
  static Record record;
  return record;
}

/// Where a file that does not exist yet would be written.
std::string futurePathOf(StringRef path) {
  StringRef folder = llvm::sys::path::parent_path(path);
  llvm::SmallString<128> resolved;
  if (fs::real_path(folder.empty() ? "." : folder, resolved))
    return path.str();
  llvm::sys::path::append(resolved, llvm::sys::path::filename(path));
  return resolved.str().str();
}

} // namespace

bool tf::isSameFile(StringRef a, StringRef b) {
  for (StringRef path : {a, b})
    if (path.empty() || path == "-" || path == "/dev/stdout")
      return false;
  if (fs::exists(a))
    return fs::is_regular_file(a) && fs::equivalent(a, b);
  return futurePathOf(a) == futurePathOf(b);
}

FileGuard::FileGuard(llvm::ArrayRef<const char *> commandLine) {
  {
    std::scoped_lock lock(theRecord().mutex);
    ++theRecord().guards;
  }
  for (StringRef argument : commandLine)
    if (argument.consume_front("@"))
      recordInput(argument);
}

FileGuard::~FileGuard() {
  Record &record = theRecord();
  std::scoped_lock lock(record.mutex);
  if (--record.guards > 0)
    return;
  record.inputs.clear();
  record.outputs.clear();
}

void tf::recordInput(StringRef path) {
  Record &record = theRecord();
  std::scoped_lock lock(record.mutex);
  if (record.guards)
    record.inputs.emplace(path == "-" ? kStandardInput : path);
}

void tf::forgetInput(StringRef path) {
  Record &record = theRecord();
  std::scoped_lock lock(record.mutex);
  std::erase_if(record.inputs, [&](const std::string &input) {
    return isSameFile(path, input);
  });
}

llvm::Error tf::verifyIsNoInput(StringRef path) {
  Record &record = theRecord();
  std::scoped_lock lock(record.mutex);
  for (const std::string &input : record.inputs)
    if (fs::exists(input) && isSameFile(path, input))
      return makeError("cannot write '{0}': that would replace the input '{1}'",
                       path, input);
  return llvm::Error::success();
}

llvm::Error tf::reserveOutput(StringRef path) {
  if (llvm::Error error = verifyIsNoInput(path))
    return error;
  Record &record = theRecord();
  std::scoped_lock lock(record.mutex);
  for (const std::string &output : record.outputs)
    if (isSameFile(path, output))
      return makeError("cannot write '{0}': another output of this run goes "
                       "to '{1}' too",
                       path, output);
  if (record.guards)
    record.outputs.emplace(path);
  return llvm::Error::success();
}
