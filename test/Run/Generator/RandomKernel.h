//===- RandomKernel.h - Random kernels of copies, as IR -------------------===//
//
// A kernel passes one tile from a global buffer to another, through up to three
// stops in shared memory and registers. Its first argument, arg0, must be 1: it
// makes strides that the compiler cannot know.
//
//===----------------------------------------------------------------------===//

#ifndef TF_TEST_RUN_GENERATOR_RANDOMKERNEL_H
#define TF_TEST_RUN_GENERATOR_RANDOMKERNEL_H

#include "tf/Target/Target.h"

namespace tf::test {

/// A file with one kernel, named `name`. With no target, the seed picks one.
std::string randomKernel(uint64_t seed, llvm::StringRef name,
                         const Target *target = nullptr);

/// Loads a tile, converts its layout twice and stores it.
std::string randomExchangeKernel(uint64_t seed, llvm::StringRef name,
                                 const Target &target);

/// Streams tiles through stages of shared memory, by TMA in one direction or in
/// both. Requires a target that has TMA.
std::string randomTmaKernel(uint64_t seed, llvm::StringRef name,
                            const Target &target);

/// Copies a tile with run-time valid extents and a fill value, or with rows
/// that run-time indices pick, or both.
std::string randomEdgeKernel(uint64_t seed, llvm::StringRef name,
                             const Target &target);

/// Each thread copies `run` consecutive floats through its registers, between
/// buffers aligned to `alignBytes`. Runs start 16 B apart or more.
std::string kernelOfRuns(int run, int alignBytes, llvm::StringRef name,
                         const Target &target);

} // namespace tf::test

#endif // TF_TEST_RUN_GENERATOR_RANDOMKERNEL_H
