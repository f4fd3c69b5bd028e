//===- Target.cpp - Sourced facts about each GPU --------------------------===//

#include "tf/Target/Target.h"

#include "tf/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <vector>

using namespace tf;
using llvm::StringRef;

namespace {

constexpr StringRef kGuide = "CUDA C++ Programming Guide 13.0, table 27";
constexpr StringRef kProfiler = "Nsight Compute 2025.4 Profiling Guide, 2.3.7";
constexpr StringRef kIsa = "PTX ISA 9.1";
constexpr StringRef kAssembler = "accepted by ptxas 13.0";
constexpr StringRef kCccl = "CCCL, cuda/__device/arch_traits.h";
constexpr StringRef kCounters = "Nsight Compute counters on an H100";

struct Row {
  int architecture;
  StringRef suffixes;
  int sharedKiBPerBlock;
  int sharedKiBPerMultiprocessor;
  StringRef sharedSource;
  int ptxVersion;
};

// ptxas takes sm_88 in older versions too, but the ISA and LLVM do not.
constexpr Row kRows[] = {
    {75, "", 64, 64, kGuide, 80},     {80, "", 163, 164, kGuide, 80},
    {86, "", 99, 100, kGuide, 80},    {87, "", 163, 164, kCccl, 80},
    {88, "", 99, 100, kCccl, 90},     {89, "", 99, 100, kGuide, 80},
    {90, "a", 227, 228, kGuide, 80},  {100, "af", 227, 228, kGuide, 86},
    {103, "af", 227, 228, kCccl, 88}, {110, "af", 227, 228, kCccl, 90},
    {120, "af", 99, 100, kGuide, 87}, {121, "af", 99, 100, kCccl, 88}};

/// The version that brought 32 B accesses, and the targets that end in "f".
constexpr int kWideAccessPtxVersion = 88, kFamilyPtxVersion = 88;

Target makeTarget(const Row &row, StringRef suffix) {
  int sm = row.architecture;
  Basis counted = sm == 90 ? Basis::Measured : Basis::Assumed;
  int ptxVersion =
      std::max(row.ptxVersion, suffix == "f" ? kFamilyPtxVersion : 0);
  return {
      .name = "sm_" + std::to_string(sm) + suffix.str(),
      .architecture = sm,
      .sectorBytes = {32, kProfiler, counted},
      .lineBytes = {128, kProfiler, counted},
      .banks = {32, kGuide, counted},
      .bankBytes = {4, kGuide, counted},
      .widestGlobalBytes = {sm >= 100 ? 32 : 16, kAssembler, counted},
      .widestSharedBytes = {16, kAssembler, counted},
      .maxThreadsPerBlock = {1024, kGuide},
      .registersPerThread = {255, kGuide},
      .registersPerMultiprocessor = {65536, kGuide},
      .sharedBytesWithoutOptIn = {48 * 1024, kCccl},
      .sharedBytesPerBlock = {row.sharedKiBPerBlock * 1024, row.sharedSource},
      .sharedBytesPerMultiprocessor = {row.sharedKiBPerMultiprocessor * 1024,
                                       row.sharedSource},
      .ptxVersion = {ptxVersion, kAssembler},
      .widestGlobalPtxVersion = {std::max(ptxVersion,
                                          sm >= 100 ? kWideAccessPtxVersion
                                                    : 0),
                                 kAssembler},
      .hasAsyncCopy = {sm >= 80, kAssembler, counted},
      .narrowestAsyncBytes = {4, kIsa, counted},
      .widestAsyncBytes = {16, kIsa, counted},
      .hasLoadMatrix = {true, kAssembler, counted},
      .hasStoreMatrix = {sm >= 90, kAssembler, counted},
      .matrixRows = {8, kIsa, counted},
      .matrixRowBytes = {16, kIsa, counted},
      .hasBulkCopy = {sm >= 90, kAssembler},
      .hasFloat8Conversion = {sm >= 89, kAssembler},
      .globalRules = {true, kCounters, counted},
      .sharedRules = {true, kCounters, counted},
      .asyncDestinationRules = {true, kCounters, counted},
  };
}

/// Reduces a spelling to what follows "sm_" in the target's name.
std::string canonicalDigits(StringRef spelling) {
  std::string lower = spelling.trim().lower();
  StringRef rest = llvm::StringSwitch<StringRef>(lower)
                       .Cases({"t4", "turing"}, "75")
                       .Cases({"a100", "a30", "ampere"}, "80")
                       .Cases({"a10", "a40", "rtx3090"}, "86")
                       .Case("orin", "87")
                       .Cases({"l4", "l40", "l40s", "rtx4090", "ada"}, "89")
                       .Cases({"h100", "h200", "gh200", "hopper"}, "90")
                       .Cases({"b100", "b200", "gb200"}, "100")
                       .Cases({"b300", "gb300"}, "103")
                       .Case("thor", "110")
                       .Case("rtx5090", "120")
                       .Case("gb10", "121")
                       .Default(lower);
  if (!rest.consume_front("sm"))
    rest.consume_front("compute");
  std::string digits = rest.ltrim("_- ").str();
  llvm::erase(digits, '.');
  return digits;
}

} // namespace

llvm::ArrayRef<Target> tf::allTargets() {
  static const std::vector<Target> targets = [] {
    std::vector<Target> all;
    for (const Row &row : kRows) {
      all.push_back(makeTarget(row, ""));
      for (size_t i = 0; i < row.suffixes.size(); ++i)
        all.push_back(makeTarget(row, row.suffixes.substr(i, 1)));
    }
    return all;
  }();
  return targets;
}

llvm::Expected<const Target &> tf::lookupTarget(StringRef spelling) {
  std::string name = "sm_" + canonicalDigits(spelling);
  for (const Target &target : allTargets())
    if (target.name == name)
      return target;
  auto names = llvm::map_range(
      allTargets(), [](const Target &known) { return StringRef(known.name); });
  return makeError("unknown target '{0}'; the targets are {1}", spelling,
                   llvm::join(names, ", "));
}

const Target &tf::defaultTarget() {
  static const Target &target = llvm::cantFail(lookupTarget("sm_90"));
  return target;
}
