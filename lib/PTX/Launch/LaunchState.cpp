//===- LaunchState.cpp - What all blocks of a launch share ----------------===//

#include "LaunchState.h"

#include "tf/Support/Error.h"
#include "tf/Target/LaunchRules.h"

using namespace tf;
using namespace tf::ptx;

/// A module's `.global` variables have contents up to here.
constexpr int64_t kMaxModuleBytes = 64 << 20;
constexpr size_t kFirstBufferRegion = size_t(Space::Global) + 1;

static llvm::Error checkShape(const Function &kernel, const Target &target,
                              Dim3 grid, Dim3 block, Dim3 cluster) {
  if (llvm::Error error = verifyGridShape({grid.x, grid.y, grid.z}))
    return error;
  if (llvm::Error error = verifyBlockShape({block.x, block.y, block.z}, target))
    return error;
  if (kernel.requiredBlock && block != *kernel.requiredBlock)
    return makeError("kernel '{0}' requires block {1} by its .reqntid, not {2}",
                     kernel.name, kernel.requiredBlock->str(), block.str());
  if (kernel.largestBlock && block.count() > kernel.largestBlock->count())
    return makeError("kernel '{0}' allows {1} threads by its .maxntid, not {2}",
                     kernel.name, kernel.largestBlock->count(), block.count());
  if (kernel.cluster && cluster != *kernel.cluster)
    return makeError(
        "kernel '{0}' requires cluster {1} by its .reqnctapercluster, not {2}",
        kernel.name, kernel.cluster->str(), cluster.str());
  if (std::min({cluster.x, cluster.y, cluster.z}) < 1 || grid.x % cluster.x ||
      grid.y % cluster.y || grid.z % cluster.z)
    return makeError("grid {0} is not a multiple of cluster {1}", grid.str(),
                     cluster.str());
  return llvm::Error::success();
}

static llvm::Error checkSharedSize(const Program &program, const Target &target,
                                   int64_t dynamicBytes) {
  int64_t staticBytes = 0;
  for (const PlacedVariable &placed : program.variablesIn(Space::Shared))
    staticBytes += placed.variable->sizeBytes;
  if (dynamicBytes < 0 ||
      dynamicBytes > target.sharedBytesPerBlock - staticBytes)
    return makeError(
        "{0} B of static and {1} B of dynamic shared memory do not fit in the "
        "{2} B that {3} gives a block",
        staticBytes, dynamicBytes, target.sharedBytesPerBlock.value,
        target.name);
  return llvm::Error::success();
}

llvm::Expected<LaunchState> LaunchState::create(const Program &program,
                                                const Target &target, Dim3 grid,
                                                Dim3 block, Dim3 cluster,
                                                int64_t dynamicSharedBytes) {
  if (program.kernel->gridCountsClusters)
    grid = {grid.x * cluster.x, grid.y * cluster.y, grid.z * cluster.z};
  if (llvm::Error error =
          checkShape(*program.kernel, target, grid, block, cluster))
    return error;
  if (llvm::Error error = checkSharedSize(program, target, dynamicSharedBytes))
    return error;
  LaunchState state(program, target);
  state.grid = grid;
  state.block = block;
  state.cluster = cluster;
  state.dynamicSharedBytes = dynamicSharedBytes;
  state.regions.resize(kFirstBufferRegion);
  state.addSpace(Space::Param, "the parameters");
  state.addSpace(Space::Const, "constant memory");
  state.addSpace(Space::Global, "the module's global variables");
  return state;
}

/// Initializers stay unknown to an explanation, as the host may overwrite them.
void LaunchState::addSpace(Space space, llvm::StringRef name) {
  Storage &held = storage[size_t(space)];
  held.reset(std::min(program.bytesOf(space), kMaxModuleBytes));
  for (auto [variable, address] : program.variablesIn(space)) {
    size_t bytes = variable->type.bytes();
    for (auto [index, element] : llvm::enumerate(variable->initializer)) {
      uint64_t bits = element.bitsAs(variable->type);
      if (size_t at = address + index * bytes; at + bytes <= held.data.size())
        llvm::copy(bytesOf(bits).take_front(bytes), &held.data[at]);
    }
  }
  regions[size_t(space)] = {regionBase(space), held.data, held.known.data(),
                            name.str()};
}

uint64_t LaunchState::addBuffer(llvm::MutableArrayRef<uint8_t> bytes,
                                int64_t misalignmentBytes, std::string name) {
  size_t number = regions.size();
  if (reservedRegions) {
    number = kFirstBufferRegion + --reservedRegions;
    misalignmentBytes += (2 * reservedRegions + 1) * kBufferAlignBytes;
  } else {
    regions.emplace_back();
  }
  regions[number] = {regionBase(number) + misalignmentBytes, bytes, nullptr,
                     std::move(name)};
  return regions[number].address;
}

void LaunchState::placeBuffersUnlike(const LaunchState &other) {
  regions.resize(other.regions.size());
  reservedRegions = regions.size() - kFirstBufferRegion;
}

void LaunchState::setParameter(size_t index, int64_t offsetBytes,
                               llvm::ArrayRef<uint8_t> bytes) {
  storage[size_t(Space::Param)].write(
      program.variablesIn(Space::Param)[index].address + offsetBytes, bytes);
}

llvm::Expected<const Target &> ptx::chooseTarget(const Module &module,
                                                 const Target *given) {
  if (given)
    return *given;
  if (module.target.empty())
    return makeError("{0} has no .target", module.name);
  llvm::Expected<const Target &> named = lookupTarget(module.target);
  if (named)
    return named;
  llvm::consumeError(named.takeError());
  int architecture = 0;
  module.target.drop_until(llvm::isDigit).consumeInteger(10, architecture);
  const Target *nearest = &allTargets().front();
  for (const Target &target : allTargets())
    if (target.architecture <= architecture &&
        target.architecture > nearest->architecture)
      nearest = &target;
  return *nearest;
}

std::string ptx::listParameters(const Function &kernel,
                                llvm::ArrayRef<std::string> names) {
  std::string list = kernel.parameters.empty() ? " none" : "";
  for (auto [index, parameter] : llvm::enumerate(kernel.parameters)) {
    llvm::StringRef name = index < names.size() ? names[index] : parameter.name;
    // A mangled name would repeat the kernel's, at great length.
    if (name.size() > 60 && name.consume_front(kernel.name))
      name = name.ltrim('_');
    list += llvm::formatv("\n  {0}: .{1}{2} {3}", index, parameter.typeName,
                          parameter.isPointer ? " .ptr" : "", name);
    if (parameter.isArray)
      list += llvm::formatv(" (a struct of {0} B)", parameter.sizeBytes);
  }
  return list;
}
