//===- Scratch.h - A folder for the files of one test ---------------------===//

#ifndef TF_TEST_SUPPORT_SCRATCH_H
#define TF_TEST_SUPPORT_SCRATCH_H

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include "gmock/gmock.h"

namespace tf::test {

/// A folder that is removed with its files.
class Scratch {
public:
  Scratch() {
    EXPECT_FALSE(llvm::sys::fs::createUniqueDirectory("tf-test", folder));
  }
  ~Scratch() { EXPECT_FALSE(llvm::sys::fs::remove_directories(folder)); }

  std::string path(llvm::StringRef name) const {
    return (folder + "/" + name).str();
  }
  std::string write(llvm::StringRef name, llvm::StringRef text) const {
    std::error_code error;
    llvm::raw_fd_ostream(path(name), error) << text;
    EXPECT_FALSE(error);
    return path(name);
  }
  std::string read(llvm::StringRef name) const {
    auto buffer = llvm::MemoryBuffer::getFile(path(name));
    return buffer ? (*buffer)->getBuffer().str() : "(missing)";
  }

private:
  llvm::SmallString<64> folder;
};

} // namespace tf::test

#endif // TF_TEST_SUPPORT_SCRATCH_H
