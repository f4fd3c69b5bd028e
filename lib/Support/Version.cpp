//===- Version.cpp - The project's version --------------------------------===//

#include "tf/Support/Version.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"

const char *tf::version() { return TF_VERSION; }

void tf::registerVersionFlag(llvm::StringLiteral tool) {
  llvm::cl::SetVersionPrinter([tool](llvm::raw_ostream &os) {
    os << tool << " " TF_VERSION " (TileFerry, LLVM " LLVM_VERSION_STRING ")\n";
  });
}
