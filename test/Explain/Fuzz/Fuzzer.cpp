//===- Fuzzer.cpp - libFuzzer's entry to the notation ---------------------===//
//
// An input is tried as a layout, as a manifest, and as the fields of a copy
// with
// '|' between them.
//
//===----------------------------------------------------------------------===//

#include "tf/Emit/CopyEmitter.h"
#include "tf/Explain/Manifest.h"
#include "tf/Layout/Notation.h"

using namespace llvm;
using namespace tf;

static void checkRoundTrip(StringRef text) {
  std::optional<ShardLayout> shard = expectedToOptional(parseShardLayout(text));
  if (shard && expectedToOptional(parseShardLayout(toString(*shard))) != shard)
    report_fatal_error("what was printed does not parse back");
}

static void readFields(StringRef rest) {
  CopyText text;
  for (std::string *field : {&text.dtype, &text.src, &text.dst, &text.threads,
                             &text.tiler, &text.to, &text.via, &text.width,
                             &text.valid, &text.swizzleUnit, &text.operand}) {
    *field = rest.split('|').first;
    rest = rest.split('|').second;
  }
  if (auto copy = expectedToOptional(readCopy(text, {.wholeKernel = true})))
    consumeError(CopyEmitter(defaultTarget()).print(*copy).takeError());
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  StringRef text(data, size);
  checkRoundTrip(text);
  readFields(text);
  consumeError(readManifest({text, "input"}, nullptr).takeError());
  return 0;
}
