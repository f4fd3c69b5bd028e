//===- SourceNames.cpp - Keeping users' names from becoming PTX -----------===//

#include "Backend.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Format.h"

using namespace llvm;

static std::string escaped(StringRef name) {
  std::string text;
  raw_string_ostream os(text);
  for (char c : name) {
    if (isPrint(c) && c != '"' && c != '\\')
      os << c;
    else
      os << format("\\%03o", unsigned(uint8_t(c)));
  }
  return text;
}

void tf::escapeSourceNames(Module &module) {
  DebugInfoFinder finder;
  finder.processModule(module);
  SetVector<MDNode *> named;
  auto add = [&](DIScope *scope) {
    if (isa<DISubprogram>(scope))
      named.insert(scope);
    if (DIFile *file = scope->getFile())
      named.insert(file);
  };
  for_each(finder.compile_units(), add);
  for_each(finder.subprograms(), add);
  for_each(finder.scopes(), add);
  for (MDNode *node : named)
    for (unsigned i = 0; i < node->getNumOperands(); ++i)
      if (auto *name = dyn_cast_if_present<MDString>(node->getOperand(i).get()))
        node->replaceOperandWith(
            i, MDString::get(module.getContext(), escaped(name->getString())));
}

std::string tf::restoreFileEscapes(StringRef ptx) {
  std::string result;
  for (StringRef line : split(ptx.rtrim('\n'), '\n')) {
    result += line.starts_with("\t.file\t") ? join(split(line, "\\\\"), "\\")
                                            : line.str();
    result += '\n';
  }
  return result;
}
