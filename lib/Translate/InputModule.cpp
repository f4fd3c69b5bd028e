//===- InputModule.cpp - A file of IR, read for a tool --------------------===//

#include "tf/Translate/InputModule.h"

#include "tf/Support/InputText.h"

#include "mlir/Parser/Parser.h"

using namespace mlir;

OwningOpRef<ModuleOp> tf::readModule(StringRef path, llvm::SourceMgr &sources,
                                     MLIRContext &context) {
  auto text = readIRText(path);
  if (!text) {
    emitError(FileLineColLoc::get(&context, path, 0, 0),
              llvm::toString(text.takeError()));
    return nullptr;
  }
  sources.AddNewSourceBuffer(std::move(*text), {});
  return parseSourceFile<ModuleOp>(sources, &context);
}
