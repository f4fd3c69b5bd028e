//===- Launch.cpp - The shape of a launch, and how one fails --------------===//

#include "tf/PTX/Launch.h"

#include "llvm/Support/FormatVariadic.h"

using namespace tf::ptx;

std::string Dim3::str() const {
  return llvm::formatv("({0},{1},{2})", x, y, z);
}

char KernelError::ID;

void KernelError::log(llvm::raw_ostream &os) const {
  os << location.file;
  if (location.line)
    os << ':' << location.line;
  if (location.column)
    os << ':' << location.column;
  os << ": " << text;
}
