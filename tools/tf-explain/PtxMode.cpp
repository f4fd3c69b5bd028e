//===- PtxMode.cpp - tf-explain FILE.ptx ----------------------------------===//

#include "PtxMode.h"

#include "tf/Explain/Explain.h"
#include "tf/PTX/Repairs.h"
#include "tf/Support/Error.h"
#include "tf/Support/OutputFile.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"

#include <chrono>

using namespace llvm;
using namespace tf;

namespace {

cl::OptionCategory category("A PTX file, or a folder of Triton's cache");

template <typename T>
struct Flag : cl::opt<T> {
  Flag(StringRef name, StringRef value, StringRef help)
      : cl::opt<T>(name, cl::value_desc(value), cl::desc(help),
                   cl::cat(category)) {}
};

Flag<std::string> kernel("kernel", "name",
                         "Which kernel, by its PTX or C++ name");
Flag<std::string> variant("variant", "hash",
                          "Which of Triton's compiled variants");
Flag<std::string> grid("grid", "X[,Y,Z]", "The blocks of the launch");
Flag<std::string> block("block", "X[,Y,Z]",
                        "The threads of a block; by default its .reqntid");
Flag<std::string> cluster("cluster", "X[,Y,Z]",
                          "The blocks of a cluster, if the launch sets them");
Flag<std::string> arguments(
    "args", "list",
    "In order or as NAME=VALUE: a number, ptr, ptr+BYTES, ptr:i32[1,2], "
    "ptr:i32@FILE, a struct {ptr,i64:5}, or ? for unknown");
Flag<int64_t>
    dynamicShared("dynamic-shared", "bytes",
                  "Dynamic shared memory, if the kernel reads its size");
Flag<bool> wholeGrid("whole-grid", "",
                     "Walk every block of a large grid, in place of a sample");
Flag<int64_t> instructionLimit(
    "instruction-limit", "count",
    "Warp instructions after which a block is taken to loop for ever");
Flag<bool> list("list", "",
                "Print the kernels or variants and their parameters");

Error readShape(const Flag<std::string> &flag,
                std::optional<ptx::Dim3> &shape) {
  if (flag.getNumOccurrences())
    if (Error error = ptx::parseShape(flag).moveInto(shape))
      return makeError("--{0}: {1}", flag.ArgStr, toString(std::move(error)));
  return Error::success();
}

Expected<ptx::ExplainOptions> readOptions() {
  ptx::ExplainOptions options{.kernel = kernel,
                              .variant = variant,
                              .arguments = arguments,
                              .wholeGrid = wholeGrid};
  for (auto [flag, shape] : {std::pair(&grid, &options.grid),
                             {&block, &options.block},
                             {&cluster, &options.cluster}})
    if (Error error = readShape(*flag, *shape))
      return error;
  if (dynamicShared.getNumOccurrences())
    options.dynamicSharedBytes = dynamicShared;
  if (instructionLimit.getNumOccurrences())
    options.instructionLimit = instructionLimit;
  if (options.instructionLimit < 1)
    return makeError("--instruction-limit must be positive, not {0}",
                     options.instructionLimit);
  return options;
}

/// Tells of a long walk once a second: in place on a terminal, else line by
/// line.
class Progress {
public:
  ~Progress() {
    if (hasSpoken && errs().is_displayed())
      errs() << '\n';
  }

  void update(int64_t done, int64_t total) {
    if (Clock::now() - last < std::chrono::seconds(1))
      return;
    last = Clock::now();
    hasSpoken = true;
    errs() << formatv("walked {0} of {1} blocks{2}", done, total,
                      errs().is_displayed() ? "\r" : "\n");
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last = Clock::now();
  bool hasSpoken = false;
};

Error located(Error error) {
  return handleErrors(
      std::move(error), [](const ptx::KernelError &fault) -> Error {
        StringRef advice = fault.fault == ptx::Fault::InstructionLimit
                               ? "; --instruction-limit raises it"
                               : "";
        return make_error<LocatedError>(fault.location,
                                        fault.text + advice.str());
      });
}

} // namespace

bool tf::looksLikePtxInput(StringRef path) {
  std::initializer_list<const cl::Option *> flags = {
      &kernel,           &variant,   &grid,          &block,
      &cluster,          &arguments, &dynamicShared, &wholeGrid,
      &instructionLimit, &list};
  return path.ends_with_insensitive(".ptx") || sys::fs::is_directory(path) ||
         any_of(flags, [](const cl::Option *flag) {
           return flag->getNumOccurrences();
         });
}

bool tf::wantsKernelList() { return list; }

Error tf::writePtxKernelList(StringRef path, StringRef outputFile) {
  Expected<std::string> text = ptx::listKernels(path);
  if (!text)
    return located(text.takeError());
  return writeOutputFile(outputFile, [&](raw_ostream &os) { os << *text; });
}

Expected<Result> tf::explainPtx(StringRef path, const Target *targetOrNull,
                                bool withRepairs) {
  Expected<ptx::ExplainOptions> options = readOptions();
  if (!options)
    return options.takeError();
  options->target = targetOrNull;
  options->keepSharedPatterns = withRepairs;
  Progress progress;
  if (wholeGrid)
    options->progress = [&](int64_t done, int64_t total) {
      progress.update(done, total);
    };
  Expected<ptx::Explanation> explanation = ptx::explainPath(path, *options);
  if (!explanation)
    return located(explanation.takeError());
  ptx::addRepairs(*explanation);
  return std::move(explanation->result);
}
