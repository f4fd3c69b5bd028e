//===- ExplainKernel.cpp - Walks one kernel and reports on it -------------===//

#include "ExplainKernel.h"

#include "Ptxas/Spills.h"
#include "Sampling.h"
#include "Summary.h"
#include "tf/Model/Notes.h"
#include "tf/Support/Error.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace tf;
using namespace tf::ptx;
using llvm::Expected;
using llvm::formatv;

namespace {

/// Where it is not given, all that is left, since nothing here is bounded by
/// it.
Expected<int64_t> chooseDynamicShared(const Program &program,
                                      const Target &target,
                                      const ExplainOptions &options) {
  if (options.dynamicSharedBytes)
    return *options.dynamicSharedBytes;
  for (auto [reg, special] : program.specials)
    if (special->name == "%dynamic_smem_size")
      return makeError("kernel '{0}' reads %dynamic_smem_size; give it with "
                       "--dynamic-shared",
                       program.kernel->name);
  const std::vector<PlacedVariable> &shared =
      program.variablesIn(Space::Shared);
  if (shared.empty() || shared.back().variable->sizeBytes)
    return 0;
  return std::max<int64_t>(target.sharedBytesPerBlock -
                               (shared.back().address - shared.front().address),
                           0);
}

Expected<LaunchState> prepareLaunch(const Program &program,
                                    const Target &target,
                                    const ExplainOptions &options) {
  const Function &kernel = *program.kernel;
  if (!options.block && !kernel.requiredBlock)
    return makeError(
        "kernel '{0}' has no .reqntid; give its threads with --block=X[,Y,Z]",
        kernel.name);
  Expected<int64_t> dynamicShared =
      chooseDynamicShared(program, target, options);
  if (!dynamicShared)
    return dynamicShared.takeError();
  Expected<LaunchState> launch = LaunchState::create(
      program, target, *options.grid,
      options.block ? *options.block : *kernel.requiredBlock,
      options.cluster.value_or(kernel.cluster.value_or(Dim3())),
      *dynamicShared);
  if (launch) {
    launch->instructionLimit = options.instructionLimit;
    launch->keepsSharedPatterns = options.keepSharedPatterns;
  }
  return launch;
}

/// The mnemonics that the decoder did not know, before slicing removes them.
std::set<llvm::StringRef> findOpaqueMnemonics(const Program &program) {
  std::set<llvm::StringRef> mnemonics;
  for (const Op &op : program.ops)
    if (op.kind == Op::Opaque)
      mnemonics.insert(
          program.origins[op.origin].instruction->opcode.split('.').first);
  return mnemonics;
}

/// Whether a field takes its size from being written as null, true or false.
bool hasKeywordField(const ArgumentText &argument) {
  return llvm::any_of(argument.fields, [](const ArgumentText &field) {
    return hasKeywordField(field) ||
           (field.kind == ArgumentText::Number && !field.type &&
            (isNull(field.text) || isBoolean(field.text)));
  });
}

void addNotes(const LaunchState &launch, const ExplainOptions &options,
              llvm::ArrayRef<ArgumentText> arguments,
              const std::set<llvm::StringRef> &opaque,
              std::vector<std::string> &notes) {
  const Module &module = *launch.program.module;
  notes.push_back(formatv("grid {0} of blocks {1}; each ptr is a buffer of its "
                          "own, aligned to {2} B",
                          launch.grid.str(), launch.block.str(),
                          kBufferAlignBytes));
  if (launch.grid.count() != options.grid->count())
    notes.emplace_back(kClusterGridNote);
  if (llvm::any_of(arguments, hasKeywordField))
    notes.emplace_back(kStructFieldNote);
  if (llvm::any_of(launch.program.ops, [](const Op &op) {
        return op.sync == SyncOperation::MbarrierProbe;
      }))
    notes.emplace_back(kMbarrierTestNote);
  if (!options.target && module.target != launch.target.name)
    notes.push_back(formatv("the PTX is for {0}, which is counted as {1}",
                            module.target, launch.target.name));
  if (module.files.empty())
    notes.emplace_back("the PTX has no line table, so locations are its own "
                       "lines; compile with -lineinfo");
  if (!opaque.empty())
    notes.push_back(
        formatv("not modelled, so their results count as unknown: {0}",
                llvm::join(opaque, ", ")));
  if (!options.cluster && !launch.program.kernel->cluster &&
      llvm::any_of(launch.program.specials, [](auto &entry) {
        return llvm::StringRef(entry.second->name).contains("cluster");
      }))
    notes.emplace_back(
        "clusters are taken to be of one block; --cluster gives another shape");
}

/// Whether the first block makes other requests in `moved`, whose buffers lie
/// elsewhere. A kernel that faults there rules that placement out.
bool dependsOnPlacement(const LaunchState &launch, const Tally &walked,
                        const LaunchState &moved) {
  auto runFirstBlock = [](const LaunchState &state) {
    return llvm::expectedToOptional(
        runBlocks(state, 1, [](int64_t i) { return WeightedBlock{i}; }));
  };
  std::optional<Tally> there = runFirstBlock(moved), first;
  if (launch.grid.count() > 1)
    first = runFirstBlock(launch);
  auto agree = [&](const AccessTally &one, const AccessTally &other) {
    auto countsOf = [](const std::unique_ptr<SideTally> &side) {
      return side ? side->figures.total : Counts();
    };
    // What stands in for unknown data is drawn from its address.
    return one.unknownAddress || one.unknownPredicate || one.unknownBranch ||
           std::ranges::equal(one.total().sides, other.total().sides, {},
                              countsOf, countsOf);
  };
  return there && !std::ranges::equal(first ? first->accesses : walked.accesses,
                                      there->accesses, agree);
}

Expected<Explanation> walk(const LaunchState &launch, const LaunchState &moved,
                           const ExplainOptions &options,
                           std::vector<std::string> doubts) {
  std::vector<WeightedBlock> sample;
  if (!options.wholeGrid)
    if (llvm::Error error = sampleIfLarge(launch).moveInto(sample))
      return error;
  int64_t count = sample.empty() ? launch.grid.count() : std::ssize(sample);
  Expected<Tally> tally = runBlocks(
      launch, count,
      [&](int64_t i) { return sample.empty() ? WeightedBlock{i} : sample[i]; },
      [&](int64_t done) {
        if (options.progress)
          options.progress(done, count);
      });
  if (!tally)
    return tally.takeError();

  if (!sample.empty())
    doubts.push_back(formatv("{0} of {1} blocks were sampled, edges included "
                             "(--whole-grid walks all)",
                             count, launch.grid.count()));
  for (auto [number, region] : llvm::enumerate(launch.regions))
    if (tally->readRegions.contains(number) &&
        tally->writtenRegions.contains(number))
      doubts.push_back(formatv(
          "the kernel writes to {0}, whose given contents are taken to stay",
          region.name));
  if (dependsOnPlacement(launch, *tally, moved))
    doubts.push_back(formatv("the kernel tests the order of its buffers, or "
                             "their alignment beyond {0} B",
                             kBufferAlignBytes));
  return summarize(launch, *tally, doubts);
}

} // namespace

Expected<Explanation> ptx::explainKernel(const Module &module,
                                         const Function &kernel,
                                         Signature signature,
                                         const ExplainOptions &options,
                                         llvm::ArrayRef<std::string> doubts) {
  Expected<std::vector<ArgumentText>> arguments =
      parseArguments(options.arguments);
  if (!arguments)
    return makeError("{0}; the parameters of '{1}' are:{2}",
                     llvm::toString(arguments.takeError()), kernel.name,
                     listParameters(kernel, signature));
  if (llvm::Error error = attachBuffers(*arguments, options.buffers))
    return error;
  Expected<MatchedArguments> matched =
      matchArguments(kernel, signature, *arguments);
  if (!matched)
    return matched.takeError();
  if (!options.grid)
    return makeError("the launch needs a grid: give --grid=X[,Y,Z]");

  Expected<Program> program = decode(module, kernel);
  if (!program)
    return program.takeError();
  std::set<llvm::StringRef> opaque = findOpaqueMnemonics(*program);
  Expected<const Target &> target = chooseTarget(module, options.target);
  if (!target)
    return target.takeError();
  bool asksOfSpills = maySpill(*program, *target);
  modelAssembler(*program);
  slice(*program, hasContents(*arguments));
  if (llvm::Error error = allocateRegisters(*program))
    return error;

  Expected<LaunchState> launch = prepareLaunch(*program, *target, options);
  if (!launch)
    return launch.takeError();
  if (llvm::Error error = bindArguments(*launch, signature, *matched))
    return error;
  LaunchState moved = llvm::cantFail(prepareLaunch(*program, *target, options));
  moved.placeBuffersUnlike(*launch);
  moved.keepsSharedPatterns = false;
  llvm::cantFail(bindArguments(moved, signature, *matched));
  Expected<Explanation> explanation = walk(*launch, moved, options, doubts);
  if (!explanation)
    return explanation;
  Result &result = explanation->result;
  if (asksOfSpills)
    if (std::optional<TransferResult> spills = findSpills(*program, *target))
      result.transfers.push_back(std::move(*spills));
  addNotes(*launch, options, *arguments, opaque, result.notes);
  return explanation;
}
