//===- Main.cpp - tf-explain: reports from layouts, manifests and PTX -----===//

#include "PtxMode.h"
#include "tf/Explain/Explain.h"
#include "tf/Explain/Manifest.h"
#include "tf/Report/Options.h"
#include "tf/Support/Error.h"
#include "tf/Support/FileGuard.h"
#include "tf/Support/Version.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <unistd.h>

using namespace llvm;
using namespace tf;

namespace {

constexpr StringLiteral kTool = "tf-explain";

cl::OptionCategory copyCategory("A copy");
cl::OptionCategory reportCategory("The report");
cl::OptionCategory gateCategory("The gate");

/// A flag whose text a library reads.
struct TextFlag : cl::opt<std::string, /*ExternalStorage=*/true> {
  TextFlag(cl::OptionCategory &category, StringRef name, StringRef value,
           std::string &storage, StringRef help)
      : opt(name, cl::value_desc(value), cl::desc(help), cl::location(storage),
            cl::cat(category)) {}
};

CopyText copyText;
TextFlag copyFlags[] = {
    {copyCategory, "dtype", "type", copyText.dtype,
     "The element type, such as bf16"},
    {copyCategory, "to", "type", copyText.to, "The type to convert to"},
    {copyCategory, "src", "side", copyText.src,
     "'global LAYOUT [align=BYTES]', 'shared LAYOUT [align=BYTES]' or "
     "'register TV', or what CuTe prints"},
    {copyCategory, "dst", "side", copyText.dst, "The destination, as --src"},
    {copyCategory, "threads", "split", copyText.threads,
     "Between two memories: a thread-value layout or a TiledCopy, or a number "
     "of threads to leave the split open"},
    {copyCategory, "tiler", "M,N", copyText.tiler,
     "What the thread-value layout indexes; it repeats over the tile"},
    {copyCategory, "via", "instruction", copyText.via,
     "auto, ld-st, cp.async.ca, cp.async.cg, matrix, tma, spans, sectors or "
     "shifted"},
    {copyCategory, "width", "bytes", copyText.width,
     "What a lane moves in one instruction"},
    {copyCategory, "valid", "M,N", copyText.valid,
     "The extents that exist, of a last and partial tile"},
    {copyCategory, "swizzle-unit", "unit", copyText.swizzleUnit,
     "Whether the CuTe DSL's S<B,M,S> acts on bytes or on elements"},
    {copyCategory, "operand", "A|B|C", copyText.operand,
     "Which operand of a pasted TiledMMA is meant"}};

std::string targetName, format = "text", outputFile = "-", emit;
std::string minWidth, minUtilization, maxConflicts, baseline, waive, excuse;
TextFlag otherFlags[] = {
    {copyCategory, "target", "gpu", targetName, "Such as sm_80 or h100"},
    {reportCategory, "format", "form", format, "text, json, html or none"},
    {reportCategory, "report-file", "path", outputFile,
     "Where to write; - is standard output"},
    {reportCategory, "emit", "mlir|ptx", emit,
     "Print the copy as a kernel, in place of a report"},
    {gateCategory, "min-width", "bytes", minWidth,
     "Fail if a lane moves less in one instruction"},
    {gateCategory, "min-utilization", "share", minUtilization,
     "Fail below this share of the fetched bytes: 0.75 or 75%"},
    {gateCategory, "max-conflicts", "ratio", maxConflicts,
     "Fail above so many wavefronts for each ideal one; 1 allows no conflict"},
    {gateCategory, "baseline", "report.json", baseline,
     "Fail on any figure that is worse than in this report"},
    {gateCategory, "waive", "reasons", waive,
     "Pass what is unproven: open-split, estimate, uncosted, choice, new or "
     "all"},
    {gateCategory, "excuse", "names", excuse,
     "Do not judge these transfers, each given by name, buffer or FILE:LINE"}};

cl::alias outputAlias("o", cl::desc("The same as --report-file"),
                      cl::aliasopt(otherFlags[2]), cl::cat(reportCategory));
cl::opt<bool> pictures("pictures", cl::desc("Draw pictures in a text report"),
                       cl::cat(reportCategory));
cl::opt<std::string> inputFile(cl::Positional, cl::init("-"),
                               cl::desc("[manifest.yaml | kernel.ptx]"));

const TextFlag *firstCopyFlag() {
  for (const TextFlag &flag : copyFlags)
    if (flag.getNumOccurrences())
      return &flag;
  return nullptr;
}

/// An empty value is most often an unset shell variable.
Error verifyNoneEmpty(ArrayRef<TextFlag> flags) {
  for (const TextFlag &flag : flags)
    if (flag.getNumOccurrences() && StringRef(flag.getValue()).trim().empty())
      return makeError("--{0} is empty", flag.ArgStr);
  return Error::success();
}

/// Null if no flag names one.
Expected<const Target *> readTarget() {
  if (targetName.empty())
    return nullptr;
  Expected<const Target &> target = lookupTarget(targetName);
  if (!target)
    return target.takeError();
  return &*target;
}

Expected<ReportOptions> readReportOptions() {
  ReportOptions options{.outputFile = outputFile, .pictures = pictures};
  if (Error error = parseReportFormat(format).moveInto(options.format))
    return error;
  auto ifGiven = [](const std::string &text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  if (Error error = parseGateFlags({ifGiven(minWidth), ifGiven(minUtilization),
                                    ifGiven(maxConflicts), ifGiven(baseline),
                                    waive, excuse})
                        .moveInto(options.gate))
    return error;
  return options;
}

/// This program links no MLIR, so that it starts at once. For --emit it becomes
/// the one beside it that does, and returns only if that fails.
Error execCompileTool(const Target &target, const char *argv0) {
  if (Error error = verifyIsNoInput(outputFile))
    return error;
  SmallString<128> program(sys::fs::getMainExecutable(argv0, &copyText));
  sys::path::remove_filename(program);
  sys::path::append(program, "tileferry-compile");
  std::vector<std::string> words{program.str().str(), "--emit=" + emit,
                                 "--target=" + target.name,
                                 "--report-file=" + outputFile};
  for (const TextFlag &flag : copyFlags)
    if (flag.getNumOccurrences())
      words.push_back(("--" + flag.ArgStr + "=" + flag.getValue()).str());
  SmallVector<char *> arguments;
  for (std::string &word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execv(program.c_str(), arguments.data());
  return makeError("--emit cannot run {0}: {1}", program, sys::StrError());
}

Expected<Result> explainAndRepair(ArrayRef<Copy> copies, const Target &target,
                                  const ReportOptions &options) {
  Expected<Result> result =
      explainCopies(copies, target, options.needsTilePicture());
  if (result && options.format != ReportFormat::None)
    addRepairs(copies, *result);
  return result;
}

Expected<Result> explainFlags(const Target &target,
                              const ReportOptions &options) {
  Expected<Copy> copy = readCopy(copyText);
  if (!copy)
    return copy.takeError();
  return explainAndRepair(*copy, target, options);
}

Expected<Result> explainFile(const Target *target,
                             const ReportOptions &options) {
  if (!inputFile.getNumOccurrences() && sys::Process::StandardInIsUserInput())
    return makeError("give --src and --dst, or a file; see --help");
  if (StringRef(inputFile).ends_with_insensitive(".mlir"))
    return makeError("'{0}' is IR, which is for tf-opt "
                     "--analyze-transfer-efficiency=report=text",
                     inputFile.getValue());
  if (looksLikePtxInput(inputFile))
    return explainPtx(inputFile, target, options.format != ReportFormat::None);
  Expected<Manifest> manifest = readManifestFile(inputFile, target);
  if (!manifest)
    return manifest.takeError();
  Expected<Result> result =
      explainAndRepair(manifest->copies, *manifest->target, options);
  if (result)
    append_range(result->notes, manifest->notes);
  return result;
}

Error verifyFlagsAgree(const ReportOptions &options) {
  if (Error error = verifyNoneEmpty(copyFlags))
    return error;
  if (Error error = verifyNoneEmpty(otherFlags))
    return error;
  if (firstCopyFlag() && inputFile.getNumOccurrences())
    return makeError("--{0} describes a copy, but so does the file '{1}'; give "
                     "one of them, and quote a side that has spaces",
                     firstCopyFlag()->ArgStr, inputFile.getValue());
  if (firstCopyFlag() && looksLikePtxInput(inputFile))
    return makeError("--{0} describes a copy, which has no launch; --grid and "
                     "its kin are for a PTX file",
                     firstCopyFlag()->ArgStr);
  if (!emit.empty() && !firstCopyFlag())
    return makeError("--emit takes one copy, from --src and --dst");
  if (!emit.empty() && options.gate.isEnabled())
    return makeError("--emit makes no report, so it takes no gate");
  if (wantsKernelList() && options.gate.isEnabled())
    return makeError("--list makes no report, so it takes no gate");
  return Error::success();
}

Expected<ReportOutcome> run(const char *argv0) {
  Expected<ReportOptions> options = readReportOptions();
  if (!options)
    return options.takeError();
  if (Error error = verifyFlagsAgree(*options))
    return error;
  Expected<const Target *> named = readTarget();
  if (!named)
    return named.takeError();
  const Target &target = *named ? **named : defaultTarget();
  if (!emit.empty())
    return execCompileTool(target, argv0);
  if (wantsKernelList()) {
    if (Error error = writePtxKernelList(inputFile, outputFile))
      return error;
    return ReportOutcome();
  }
  Expected<Result> result = firstCopyFlag() ? explainFlags(target, *options)
                                            : explainFile(*named, *options);
  if (!result)
    return result.takeError();
  return reportResult(*result, *options);
}

ReportOutcome badInput(Error error) {
  Finding finding{ExitCode::BadInput};
  handleAllErrors(
      std::move(error),
      [&](const LocatedError &located) {
        finding.location = located.location;
        finding.message = located.text;
      },
      [&](const ErrorInfoBase &other) { finding.message = other.message(); });
  return {ExitCode::BadInput, {finding}};
}

} // namespace

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  FileGuard guard({argv, argv + argc});
  registerVersionFlag(kTool);
  bool parsed = cl::ParseCommandLineOptions(
      argc, argv,
      "Tells how efficiently a copy moves its bytes. For example:\n\n"
      "  tf-explain --dtype=f32 --src='register (256,8):(8,1)' "
      "--dst='global 2048:1'\n",
      &errs());
  Expected<ReportOutcome> ran =
      parsed ? run(argv[0]) : makeError("bad command line; see --help");
  ReportOutcome outcome = ran ? std::move(*ran) : badInput(ran.takeError());
  printFindings(errs(), outcome.findings, kTool);
  return int(outcome.exitCode);
}
