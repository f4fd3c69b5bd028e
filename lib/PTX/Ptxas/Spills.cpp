//===- Spills.cpp - Whether ptxas keeps a kernel's values in registers ----===//

#include "Spills.h"

#include "tf/Support/Error.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <set>

using namespace tf;
using namespace tf::ptx;
using llvm::Expected;
using llvm::formatv;
using llvm::StringRef;

namespace {

/// A value takes at most two registers, and ptxas needs some of its own.
constexpr int kRegistersPerValue = 2, kReservedRegisters = 16;
constexpr unsigned kTimeLimitSeconds = 120;

/// What the kernel's directives leave to each thread.
int64_t registerLimitOf(const Function &kernel, const Target &target) {
  int64_t limit = target.registersPerThread;
  if (kernel.maxRegisters)
    limit = std::min<int64_t>(limit, kernel.maxRegisters);
  if (auto block =
          kernel.requiredBlock ? kernel.requiredBlock : kernel.largestBlock)
    limit = std::min<int64_t>(
        limit, target.registersPerMultiprocessor /
                   llvm::alignTo(block->count(), kWarpLanes) /
                   std::max(kernel.minBlocksPerMultiprocessor, 1));
  return limit;
}

using RegisterSet = llvm::SmallDenseSet<Reg, 8>;

/// Whether more than `most` values are ever alive at once. This is the usual
/// backward liveness analysis; stopping at `most` keeps its sets small.
bool keepsMoreAlive(const Program &program, int64_t most) {
  std::vector<llvm::SmallVector<uint32_t, 2>> predecessors(
      program.blocks.size());
  std::set<uint32_t> work;
  for (uint32_t block = 0; block < program.blocks.size(); ++block) {
    work.insert(block);
    if (const Op &last = program.terminator(block); last.kind == Op::Branch)
      for (uint32_t target : last.targets)
        predecessors[target].push_back(block);
  }
  // Constants and special registers are never written, and take no room.
  std::vector<bool> isWritten(program.registerCount);
  for (const Op &op : program.ops)
    for (Reg result : op.results)
      isWritten[result] = true;

  std::vector<RegisterSet> aliveAtEnd(program.blocks.size());
  while (!work.empty()) {
    uint32_t block = work.extract(std::prev(work.end())).value();
    RegisterSet alive = aliveAtEnd[block];
    for (const Op &op : llvm::reverse(program.opsOf(block))) {
      if (int64_t(alive.size()) > most)
        return true;
      if (!op.isGuarded())
        for (Reg result : op.results)
          alive.erase(result);
      op.forEachRead([&](Reg reg) {
        if (isWritten[reg])
          alive.insert(reg);
      });
    }
    for (uint32_t before : predecessors[block])
      for (Reg reg : alive)
        if (aliveAtEnd[before].insert(reg).second)
          work.insert(before);
  }
  return false;
}

Expected<std::string> findPtxas() {
  if (llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName("ptxas"))
    return *found;
  for (StringRef variable : {"CUDA_HOME", "CUDA_PATH"})
    if (std::optional<std::string> folder =
            llvm::sys::Process::GetEnv(variable);
        folder && llvm::sys::fs::can_execute(*folder + "/bin/ptxas"))
      return *folder + "/bin/ptxas";
  return makeError("there is no ptxas on PATH or under CUDA_HOME to ask");
}

/// What `ptxas -v` prints of the kernel and of the functions that it calls.
Expected<std::string> runPtxas(const Program &program, const Target &target) {
  Expected<std::string> ptxas = findPtxas();
  if (!ptxas)
    return ptxas;
  std::array<llvm::SmallString<128>, 3> paths;
  std::array<llvm::FileRemover, 3> removers;
  for (auto [path, remover, extension] :
       llvm::zip(paths, removers, std::array{"ptx", "cubin", "log"})) {
    if (std::error_code failure =
            llvm::sys::fs::createTemporaryFile("tileferry", extension, path))
      return makeError("there is no temporary file for ptxas: {0}",
                       failure.message());
    remover.setFile(path);
  }
  const auto &[input, output, logPath] = paths;
  if (llvm::Error error = llvm::writeToOutput(input, [&](auto &os) {
        os << program.module->text;
        return llvm::Error::success();
      }))
    return error;

  std::string architecture = formatv("-arch={0}", target.name),
              entry = formatv("--entry={0}", program.kernel->name);
  int status = llvm::sys::ExecuteAndWait(
      *ptxas, {*ptxas, "-v", architecture, entry, input, "-o", output},
      std::nullopt, {StringRef(), logPath.str(), logPath.str()},
      kTimeLimitSeconds);
  auto log = llvm::MemoryBuffer::getFile(logPath);
  StringRef text = log ? (*log)->getBuffer() : "";
  if (status || !text.contains("spill stores"))
    return makeError("{0} could not tell ({1})", *ptxas,
                     text.empty() ? "it printed nothing"
                                  : text.split('\n').first.rsplit(": ").second);
  return text.str();
}

/// The sum of each N in "N bytes WHAT".
int64_t sumBytes(StringRef log, StringRef what) {
  std::string words = (" bytes " + what).str();
  int64_t sum = 0;
  for (; log.contains(words); log = log.split(words).second)
    if (uint32_t bytes = 0;
        llvm::to_integer(log.split(words).first.rsplit(' ').second, bytes))
      sum += bytes;
  return sum;
}

/// The kernel's first line.
SourceLocation locationOfKernel(const Program &program) {
  return program.callStackOf(program.origins.size() > 1).back();
}

} // namespace

/// A call saves registers on the stack, and setmaxnreg lowers the limit.
bool ptx::maySpill(const Program &program, const Target &target) {
  return llvm::any_of(program.origins,
                      [](const Origin &origin) {
                        return origin.caller >= 0 ||
                               origin.instruction->opcode.starts_with(
                                   "setmaxnreg");
                      }) ||
         keepsMoreAlive(program, (registerLimitOf(*program.kernel, target) -
                                  kReservedRegisters) /
                                     kRegistersPerValue);
}

std::optional<TransferResult> ptx::findSpills(const Program &program,
                                              const Target &target) {
  std::string reason;
  if (Expected<std::string> log = runPtxas(program, target); !log) {
    reason =
        formatv("the kernel may spill, with {0} registers a thread, and {1}",
                registerLimitOf(*program.kernel, target),
                llvm::toString(log.takeError()));
  } else {
    int64_t stored = sumBytes(*log, "spill stores"),
            loaded = sumBytes(*log, "spill loads");
    if (!stored && !loaded)
      return std::nullopt;
    reason = formatv("ptxas spills registers: its code stores {0} B and loads "
                     "{1} B a thread, and the PTX does not show how often",
                     stored, loaded);
  }
  return TransferResult{.location = locationOfKernel(program),
                        .kernel = program.kernel->name.str(),
                        .description = "registers to local and back",
                        .instruction = "spill",
                        .efficiency = Uncosted{reason}};
}
