//===- Main.cpp - What tf-explain runs for --emit -------------------------===//

#include "tf/Emit/CompileTool.h"

#include "llvm/Support/InitLLVM.h"

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  return tf::runCompileTool(
      llvm::SmallVector<llvm::StringRef>(argv + 1, argv + argc));
}
