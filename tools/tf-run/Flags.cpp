//===- Flags.cpp - tf-run's command line ----------------------------------===//

#include "Flags.h"

#include "tf/Support/Error.h"
#include "tf/Support/Version.h"

#include "llvm/Support/CommandLine.h"

using namespace tf;
using llvm::StringRef;
namespace cl = llvm::cl;

namespace {

cl::OptionCategory category("tf-run options");

template <typename Flag>
struct Ours : Flag {
  template <typename... Modifiers>
  Ours(StringRef name, StringRef value, StringRef help, Modifiers... more)
      : Flag(name, cl::value_desc(value), cl::desc(help), cl::cat(category),
             more...) {}
};
using Text = Ours<cl::opt<std::string>>;
using Switch = Ours<cl::opt<bool>>;
using Pairs = Ours<cl::list<std::string>>;

cl::list<std::string> files(cl::Positional, cl::desc("[FILE...]"),
                            cl::cat(category));
Text kernel("kernel", "NAME", "The kernel to run; by default, each one");
Text device("device", "gpu|cpu", "By default the GPU, if there is one");
Text target("target", "sm_NN", "Compile for this, not the module's target");
Text grid("grid", "X[,Y,Z]", "Launch these blocks, not known_grid_size");
Text format("format", "text|json", "JSON has one line for each kernel");
Text libdevice("libdevice", "FILE", "libdevice.10.bc, for math ops");
Pairs values("arg", "NAME=N", "A scalar's value, or a buffer's elements",
             cl::CommaSeparated);
Pairs loads("fill", "NAME=FILE", "Fill a buffer with a file's bytes");
Pairs dumps("dump", "NAME=FILE", "Save a buffer's bytes after one launch");
Switch verify("verify", "", "Check the result on random data");
Text against("against", "OTHER",
             "With --verify, also compare with the same kernel in this file");
Switch misalign("misalign", "",
                "Give each buffer its promised alignment and no better");
Switch once("once", "", "Launch once and do not time, as profilers need");
Ours<cl::opt<uint64_t>> seed("seed", "N", "Of the random data");
Ours<cl::opt<int>> launches("launches", "N",
                            "In the timed graph; by default 3 to 50");
Ours<cl::opt<int>> replays("replays", "N", "Of the timed graph; by default 9",
                           cl::init(runtime::TimingOptions().replays));

llvm::Error parsePairs(const Pairs &flag, llvm::StringMap<std::string> &pairs) {
  for (StringRef text : flag) {
    auto [name, value] = text.split('=');
    if (name.trim().empty() || value.empty())
      return makeError("--{0} takes {1}, not '{2}'", flag.ArgStr, flag.ValueStr,
                       text);
    pairs[name.trim()] = value;
  }
  return llvm::Error::success();
}

/// The index of the flag's value among `words`; 0 if it is not given.
llvm::Expected<size_t> parseWord(const Text &flag,
                                 llvm::ArrayRef<StringRef> words) {
  for (auto [index, word] : llvm::enumerate(words))
    if (flag.empty() || StringRef(flag).trim().equals_insensitive(word))
      return index;
  return makeError("--{0} takes {1}, not '{2}'", flag.ArgStr, flag.ValueStr,
                   flag.getValue());
}

llvm::Error parseLaunch(RunOptions &options) {
  constexpr int kMostRepeats = 100000;
  if (launches < 0 || replays < 1 || launches > kMostRepeats ||
      replays > kMostRepeats)
    return makeError("--launches and --replays are from 1 to {0}",
                     kMostRepeats);
  if (!once)
    options.timing = {launches, replays};
  if (!target.empty()) {
    llvm::Expected<const Target &> named = lookupTarget(target);
    if (!named)
      return named.takeError();
    options.compile.target = &*named;
  }
  if (grid.empty())
    return llvm::Error::success();
  llvm::SmallVector<StringRef> parts;
  llvm::SplitString(grid, parts, ",x() ");
  auto &extents = options.compile.grid.emplace(std::array{1u, 1u, 1u});
  bool good = !parts.empty() && parts.size() <= extents.size();
  for (auto [part, extent] : llvm::zip(parts, extents))
    good &= llvm::to_integer(part, extent, 10) && int32_t(extent) > 0;
  if (!good)
    return makeError("--grid takes 1 to 3 positive numbers, not '{0}'",
                     grid.getValue());
  return llvm::Error::success();
}

llvm::Error checkAgainst(const RunFlags &flags) {
  if (!against.getNumOccurrences())
    return llvm::Error::success();
  if (against.empty())
    return makeError("--against needs a file");
  if (!verify)
    return makeError("--against needs --verify");
  if (against == "-" && llvm::is_contained(flags.files, "-"))
    return makeError("only one of FILE and --against can be standard input");
  return llvm::Error::success();
}

} // namespace

llvm::Expected<RunFlags> tf::parseRunFlags(int argc, char **argv) {
  registerVersionFlag("tf-run");
  cl::HideUnrelatedOptions(category);
  if (!cl::ParseCommandLineOptions(
          argc, argv, "Compiles, launches, checks and times kernels\n",
          &llvm::errs()))
    return makeError("bad command line");

  RunFlags flags{.files = files, .kernel = kernel, .against = against};
  if (flags.files.empty())
    flags.files = {"-"};
  RunOptions &options = flags.options;
  options.compile.translate.libdevice = libdevice;
  options.arguments.seed = seed;
  options.misalign = misalign;
  options.verify = verify;
  options.keepBuffers = !dumps.empty();

  size_t deviceIndex = 0, formatIndex = 0;
  llvm::Error errors[] = {
      parseWord(device, {"auto", "gpu", "cpu"}).moveInto(deviceIndex),
      parseWord(format, {"text", "json"}).moveInto(formatIndex),
      parsePairs(values, options.arguments.values),
      parsePairs(loads, options.arguments.files),
      parsePairs(dumps, flags.dumps),
      checkAgainst(flags),
      parseLaunch(options)};
  llvm::Error all = llvm::Error::success();
  for (llvm::Error &error : errors)
    all = llvm::joinErrors(std::move(all), std::move(error));
  if (all)
    return all;
  flags.device = DeviceChoice(deviceIndex);
  flags.json = formatIndex;
  return flags;
}
