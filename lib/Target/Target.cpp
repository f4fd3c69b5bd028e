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
constexpr StringRef kNoCounter = "no counter shows it; taken to be st.shared's";

struct Row {
  int architecture;
  StringRef suffixes;
  int sharedKiBPerBlock;
  int sharedKiBPerMultiprocessor;
};

constexpr Row kRows[] = {{75, "", 64, 64},    {80, "", 163, 164},
                         {86, "", 99, 100},   {89, "", 99, 100},
                         {90, "a", 227, 228}, {100, "af", 227, 228},
                         {120, "af", 99, 100}};

Target makeTarget(const Row &row, StringRef suffix) {
  int sm = row.architecture;
  Basis counted = sm == 90 ? Basis::Measured : Basis::Assumed;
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
      .sharedBytesPerBlock = {row.sharedKiBPerBlock * 1024, kGuide},
      .sharedBytesPerMultiprocessor = {row.sharedKiBPerMultiprocessor * 1024,
                                       kGuide},
      .ptxVersion = {sm >= 100  ? 88
                     : sm == 89 ? 81
                                : 80,
                     kAssembler},
      .widestGlobalPtxVersion = {sm >= 100 ? 88 : 80, kAssembler},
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
      .asyncDestinationRules = {true, kNoCounter},
  };
}

/// Reduces a spelling to what follows "sm_" in the target's name.
std::string canonicalDigits(StringRef spelling) {
  std::string lower = spelling.trim().lower();
  StringRef rest = llvm::StringSwitch<StringRef>(lower)
                       .Cases({"t4", "turing"}, "75")
                       .Cases({"a100", "a30", "ampere"}, "80")
                       .Cases({"a10", "a40", "rtx3090"}, "86")
                       .Cases({"l4", "l40", "l40s", "rtx4090", "ada"}, "89")
                       .Cases({"h100", "h200", "gh200", "hopper"}, "90")
                       .Cases({"b100", "b200", "gb200"}, "100")
                       .Case("rtx5090", "120")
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
