//===- OutputFile.cpp - Writing a file whole or not at all ----------------===//

#include "tf/Support/OutputFile.h"

#include "tf/Support/Error.h"
#include "tf/Support/FileGuard.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

namespace fs = llvm::sys::fs;

namespace {

using Writer = llvm::function_ref<void(llvm::raw_ostream &)>;

std::error_code writeStream(llvm::raw_fd_ostream &os, Writer write) {
  bool hadColors = os.colors_enabled();
  os.enable_colors(os.has_colors() &&
                   llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty());
  write(os);
  os.enable_colors(hadColors);
  os.flush();
  // A stream that dies with an error ends the process.
  std::error_code error = os.error();
  os.clear_error();
  return error;
}

std::error_code writeInPlace(llvm::StringRef path, Writer write) {
  std::error_code error;
  llvm::raw_fd_ostream os(path, error, fs::OF_Append);
  return error ? error : writeStream(os, write);
}

std::error_code replace(llvm::StringRef path, Writer write) {
  llvm::SmallString<128> linkTarget;
  if (!fs::real_path(path, linkTarget))
    path = linkTarget;
  // LLVM's own temporary files would take each % in the folder's name for a
  // random digit.
  llvm::SmallString<128> draft = llvm::sys::path::parent_path(path), name;
  fs::createUniquePath(".tf-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
  llvm::sys::path::append(draft, name);
  int descriptor = -1;
  std::error_code error =
      fs::openFileForWrite(draft, descriptor, fs::CD_CreateNew);
  if (error)
    return error;
  llvm::sys::RemoveFileOnSignal(draft);
  llvm::FileRemover remover(draft);
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  error = writeStream(os, write);
  if (llvm::ErrorOr<fs::perms> mode = fs::getPermissions(path); mode && !error)
    error = fs::setPermissions(descriptor, *mode);
  if (!error)
    error = fs::rename(draft, path);
  llvm::sys::DontRemoveFileOnSignal(draft);
  return error;
}

} // namespace

llvm::Error tf::writeOutputFile(llvm::StringRef path, Writer write) {
  if (llvm::Error error = verifyIsNoInput(path))
    return error;
  std::error_code error;
  if (path == "-" || path == "/dev/stdout")
    error = writeStream(llvm::outs(), write);
  else if (fs::exists(path) && !fs::is_regular_file(path))
    error = writeInPlace(path, write);
  else
    error = replace(path, write);
  if (error)
    return makeError("cannot write '{0}': {1}", path, error.message());
  return llvm::Error::success();
}
