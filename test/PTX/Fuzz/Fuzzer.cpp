//===- Fuzzer.cpp - Reads, decodes and runs any text as PTX ---------------===//

#include "tf/PTX/Execute.h"
#include "tf/PTX/Explain.h"
#include "tf/PTX/Module.h"

using namespace tf::ptx;
using llvm::StringRef;

constexpr int64_t kInstructionLimit = 2000;
constexpr int64_t kLargestStructBytes = 256;

/// Runs the kernel both ways, with a pointer for each parameter that can take
/// one.
static void run(StringRef text, const Function &kernel) {
  Dim3 block = kernel.requiredBlock.value_or(Dim3{40});
  std::vector<uint8_t> memory(1 << 16);
  Launch launch{.kernel = kernel.name.str(),
                .block = block,
                .instructionLimit = kInstructionLimit};
  ExplainOptions options{.kernel = launch.kernel,
                         .grid = Dim3(),
                         .block = block,
                         .instructionLimit = kInstructionLimit,
                         .keepSharedPatterns = true};
  for (const Variable &parameter : kernel.parameters) {
    bool isPointer = parameter.sizeBytes == sizeof(uint64_t);
    Bytes bytes{std::vector<uint8_t>(
        std::clamp<int64_t>(parameter.sizeBytes, 1, kLargestStructBytes))};
    bytes.bytes[0] = 64;
    launch.arguments.push_back(isPointer ? Argument(Buffer{memory}) : bytes);
    options.arguments += isPointer           ? "ptr:i32[1,2],"
                         : parameter.isArray ? "?,"
                                             : "64,";
  }
  llvm::consumeError(explainText(text, "fuzz", options).takeError());
  llvm::consumeError(execute(text, launch).takeError());
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  StringRef text(reinterpret_cast<const char *>(data), size);
  std::optional<Module> module =
      llvm::expectedToOptional(readModule(text, "fuzz"));
  if (module && !module->functions.empty())
    run(text, module->functions.back());
  return 0;
}
