//===- Compile.cpp - From IR to PTX, through the tools beside this one ----===//

#include "Compile.h"

#include "tf/Support/Error.h"
#include "tf/Support/OutputFile.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace tf {

/// What `program` prints when given `input`.
static Expected<std::string> filter(StringRef directory, StringRef program,
                                    StringRef flag, StringRef input) {
  ErrorOr<std::string> path = sys::findProgramByName(program, {directory});
  if (!path)
    return makeError("--emit=ptx needs {0} beside tf-explain, in {1}", program,
                     directory);
  SmallString<128> files[2];
  FileRemover removers[2];
  for (auto [file, remover] : zip(files, removers)) {
    if (std::error_code code = sys::fs::createTemporaryFile("tf", "txt", file))
      return makeError("cannot make a temporary file: {0}", code.message());
    remover.setFile(file);
  }
  if (Error error =
          writeOutputFile(files[0], [&](raw_ostream &os) { os << input; }))
    return error;
  if (sys::ExecuteAndWait(*path, {program, flag}, std::nullopt,
                          {files[0].str(), files[1].str(), std::nullopt}))
    return makeError("{0} {1} failed on the copy that --emit=mlir prints",
                     program, flag);
  ErrorOr<std::unique_ptr<MemoryBuffer>> output =
      MemoryBuffer::getFile(files[1]);
  if (!output)
    return createFileError(files[1], output.getError());
  return (*output)->getBuffer().str();
}

Expected<std::string> compileToPtx(StringRef ir, const char *argv0) {
  static int anchor;
  std::string self = sys::fs::getMainExecutable(argv0, &anchor);
  StringRef directory = sys::path::parent_path(self);
  // The Python wheel has this in place of MLIR's tools.
  if (StringRef both = "tileferry-compile";
      sys::fs::can_execute(directory + "/" + both))
    return filter(directory, both, "-", ir);
  Expected<std::string> lowered =
      filter(directory, "tf-opt", "--tf-lower-to-nvvm=remarks=false", ir);
  if (!lowered)
    return lowered;
  return filter(directory, "tf-translate", "--mlir-to-ptx", *lowered);
}

} // namespace tf
