//===- Launch.cpp - One launch, on the GPU or the CPU ---------------------===//

#include "Launch.h"

#include "tf/Run/DriverError.h"
#include "tf/Support/Error.h"

using namespace tf;
using runtime::Status;

namespace {

/// What cudaMalloc gives, and so what users' buffers usually have.
constexpr int64_t kUsualAlignBytes = 256;
constexpr int64_t kGuardBytes = 4096;

runtime::Signature withParameters(runtime::Signature signature,
                                  const HostArguments &arguments) {
  for (const HostArgument &argument : arguments)
    signature.parameters.push_back(argument.parameter);
  return signature;
}

int64_t misalignmentOf(const HostArgument &argument,
                       const RunOptions &options) {
  return options.misalign ? argument.parameter.divisor : 0;
}

/// With no address in a buffer's value.
std::vector<runtime::Argument> valuesOf(const HostArguments &arguments) {
  std::vector<runtime::Argument> values;
  for (const HostArgument &argument : arguments)
    values.push_back({argument.value, std::ssize(argument.bytes)});
  return values;
}

llvm::Error addTensorMap(const runtime::TensorMapRecipe &recipe,
                         const HostArguments &arguments, ptx::Launch &launch) {
  runtime::TensorMapShape shape;
  if (llvm::Error error =
          toError(shapeTensorMap(recipe, valuesOf(arguments), shape)))
    return error;
  ptx::MappedTensor tensor{
      std::get<ptx::Buffer>(launch.arguments[recipe.bufferArgument])};
  tensor.buffer.pointerOffsetBytes = shape.baseOffsetBytes;
  tensor.map.rank = shape.box.size();
  tensor.map.elementBytes = shape.strideBytes[0];
  tensor.map.swizzleBytes = recipe.swizzleBytes;
  llvm::copy(shape.extents, tensor.map.extents.begin());
  llvm::copy(llvm::drop_begin(shape.strideBytes),
             tensor.map.strideBytes.begin());
  llvm::copy(shape.box, tensor.map.box.begin());
  launch.arguments.emplace_back(tensor);
  return llvm::Error::success();
}

llvm::Expected<Observation> launchOnCpu(const CompiledKernel &kernel,
                                        HostArguments &arguments,
                                        const RunOptions &options) {
  const runtime::Signature &signature = kernel.signature;
  auto toDim3 = [](const auto &e) { return ptx::Dim3{e[0], e[1], e[2]}; };
  ptx::Launch launch{signature.kernel, toDim3(signature.grid),
                     toDim3(signature.block), signature.sharedBytes};
  // The executor checks every access against its buffer, so it needs no guards.
  for (HostArgument &argument : arguments) {
    if (argument.parameter.isBuffer) {
      launch.arguments.emplace_back(
          ptx::Buffer{argument.bytes, misalignmentOf(argument, options)});
      continue;
    }
    ptx::Bytes scalar = ptx::scalar(argument.value);
    scalar.bytes.resize(argument.parameter.bytes);
    launch.arguments.emplace_back(std::move(scalar));
  }
  for (const runtime::TensorMapRecipe &recipe : signature.tensorMaps)
    if (llvm::Error error = addTensorMap(recipe, arguments, launch))
      return error;

  Observation seen;
  if (llvm::Error error = llvm::handleErrors(
          ptx::execute(kernel.ptx, launch).moveInto(seen.execution),
          [&](const ptx::KernelError &fault) {
            seen.fault = {fault.location, fault.text};
          }))
    return error;
  return seen;
}

/// A buffer on the GPU, between two guards of random bytes.
class GuardedBuffer {
public:
  Status upload(const HostArgument &argument, const RunOptions &options) {
    // Without guards the allocation ends with the buffer, so that
    // compute-sanitizer sees a read past its end.
    guard.resize(options.verify ? kGuardBytes : 0);
    fillRandom(guard, argument.type, Data::Wild, options.arguments.seed - 1);
    sizeBytes = std::ssize(argument.bytes);
    int64_t misalignment = misalignmentOf(argument, options);
    int64_t alignBytes = std::max(
        {kUsualAlignBytes, argument.parameter.divisor, 2 * misalignment});
    int64_t slack = alignBytes - kUsualAlignBytes + misalignment;
    if (Status status = options.gpu->allocate(
            slack + sizeBytes + 2 * std::ssize(guard), memory);
        status.failed())
      return status;

    start = llvm::alignTo(memory.address() + guard.size(), alignBytes) +
            misalignment - memory.address();
    for (int64_t offset : guardOffsets())
      if (Status status = memory.upload(offset, guard); status.failed())
        return status;
    return memory.upload(start, argument.bytes);
  }

  /// Fails too if a guard has changed.
  Status download(HostArgument &argument) const {
    std::vector<uint8_t> found(guard.size());
    for (int64_t offset : guardOffsets()) {
      if (Status status = memory.download(offset, found); status.failed())
        return status;
      if (auto changed = llvm::mismatch(found, guard).first;
          changed != found.end())
        return {llvm::formatv(
            "the kernel wrote outside '{0}', at byte {1} of its {2}",
            argument.parameter.name, offset - start + (changed - found.begin()),
            sizeBytes)};
    }
    return memory.download(start, argument.bytes);
  }

  runtime::Argument argument() const {
    return {memory.address() + start, sizeBytes};
  }

private:
  std::array<int64_t, 2> guardOffsets() const {
    return {start - std::ssize(guard), start + sizeBytes};
  }

  runtime::Memory memory;
  std::vector<uint8_t> guard;
  int64_t start = 0, sizeBytes = 0;
};

class GpuLaunch {
public:
  GpuLaunch(HostArguments &arguments, const RunOptions &options)
      : arguments(arguments), options(options), buffers(arguments.size()) {}

  Status prepare(const CompiledKernel &compiled) {
    const runtime::Device &gpu = *options.gpu;
    if (compiled.target->architecture > gpu.architecture())
      return {llvm::formatv("the kernel is for {0}, but the {1} is sm_{2}; "
                            "pass --target=sm_{2} or --device=cpu",
                            compiled.target->name, gpu.name(),
                            gpu.architecture())};
    for (auto [argument, buffer] : llvm::zip_equal(arguments, buffers)) {
      if (!argument.parameter.isBuffer) {
        values.push_back({argument.value});
        continue;
      }
      if (Status status = buffer.upload(argument, options); status.failed())
        return status;
      values.push_back(buffer.argument());
    }
    return gpu.load(compiled.ptx, withParameters(compiled.signature, arguments),
                    kernel);
  }

  Status run(Observation &seen) {
    if (Status status = kernel.launch(values); status.failed())
      return {"the kernel failed: " + status.error};
    for (auto [argument, buffer] : llvm::zip_equal(arguments, buffers))
      if (argument.parameter.isBuffer &&
          (options.verify || options.keepBuffers))
        if (Status status = buffer.download(argument); status.failed())
          return status;
    if (!options.timing)
      return {};
    return kernel.time(values, *options.timing, seen.timing.emplace());
  }

private:
  HostArguments &arguments;
  const RunOptions &options;
  std::vector<GuardedBuffer> buffers;
  std::vector<runtime::Argument> values;
  runtime::Kernel kernel;
};

} // namespace

llvm::Error tf::checkArguments(const HostArguments &arguments) {
  return toError(runtime::checkArguments(withParameters({}, arguments),
                                         valuesOf(arguments)));
}

llvm::Expected<Observation> tf::launch(const CompiledKernel &kernel,
                                       HostArguments &arguments,
                                       const RunOptions &options) {
  if (!options.gpu)
    return launchOnCpu(kernel, arguments, options);
  GpuLaunch onGpu(arguments, options);
  if (llvm::Error error = toError(onGpu.prepare(kernel)))
    return error;
  Observation seen;
  if (Status status = onGpu.run(seen); status.failed())
    return Observation{.fault = {{{}, status.error}}};
  return seen;
}
