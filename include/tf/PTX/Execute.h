//===- Execute.h - Run PTX on the CPU with real data, and check it --------===//
//
//   std::vector<uint8_t> in(4096), out(4096);
//   Launch launch{.grid = {4}, .block = {128}};
//   launch.arguments = {Buffer{in}, Buffer{out}, scalar<int32_t>(1024)};
//   llvm::Expected<Execution> execution = execute(ptx, launch);
//
// docs/reference/tf-run.md lists the checks and the instructions.
//
//===----------------------------------------------------------------------===//

#ifndef TF_PTX_EXECUTE_H
#define TF_PTX_EXECUTE_H

#include "tf/PTX/Launch.h"
#include "tf/PTX/TensorMap.h"

#include <cstring>
#include <map>

namespace tf::ptx {

/// A pointer to global memory, which the kernel reads and writes in place.
/// Any access outside `bytes` is an error.
struct Buffer {
  llvm::MutableArrayRef<uint8_t> bytes;
  /// How far past a well-aligned address the kernel sees `bytes` begin. The
  /// host's own alignment does not matter.
  int64_t misalignmentBytes = 0;
  /// Where the pointer points, from the start of `bytes`.
  int64_t pointerOffsetBytes = 0;
};

/// A scalar or a struct, as large as its parameter.
struct Bytes {
  std::vector<uint8_t> bytes;
};

template <typename T>
Bytes scalar(T value) {
  Bytes result{std::vector<uint8_t>(sizeof(T))};
  std::memcpy(result.bytes.data(), &value, sizeof(T));
  return result;
}

/// A 128-byte parameter for cp.async.bulk.tensor. The tensor starts at the
/// buffer's pointer.
struct MappedTensor {
  Buffer buffer;
  TensorMap map;
};

using Argument = std::variant<Buffer, Bytes, MappedTensor>;

struct Launch {
  /// May be empty if the module has one kernel.
  std::string kernel;
  Dim3 grid;
  Dim3 block;
  int64_t dynamicSharedBytes = 0;
  std::vector<Argument> arguments;
  /// Null for the module's own `.target`.
  const Target *target = nullptr;
  int64_t instructionLimit = kDefaultInstructionLimit;
};

/// What one memory instruction did in the whole launch, as written: none of
/// ptxas's merges is applied.
struct InstructionCounts {
  SourceLocation location;
  int ptxLine = 0;
  /// "ld.global.nc.v4.b32".
  std::string opcode;
  /// A side is set if it made a request. Bulk copies have none.
  Figures figures;
  /// The bytes that a bulk copy moved to or from shared memory.
  int64_t bulkBytes = 0;
};

struct Execution {
  /// The global, shared and bulk instructions that ran, in the text's order.
  std::vector<InstructionCounts> instructions;
  int64_t warpInstructions = 0;
  /// What the model has no rule for, if it ran: "global_atomic",
  /// "shared_atomic", "wmma_load" and "wmma_store".
  std::map<std::string, int64_t> uncostedRequests;

  Counts total(Traffic traffic) const;
};

/// Runs a kernel, on all cores unless its blocks can signal each other. A fault
/// at an instruction is a KernelError, that of the first block that has one; a
/// bad launch is a plain error.
llvm::Expected<Execution> execute(llvm::StringRef ptx, const Launch &launch);

} // namespace tf::ptx

#endif // TF_PTX_EXECUTE_H
