//===- Kernels.h - Small kernels for the executor's tests -----------------===//

#ifndef TF_TEST_PTX_KERNELS_H
#define TF_TEST_PTX_KERNELS_H

#include "tf/PTX/Execute.h"

#include "gmock/gmock.h"

namespace tf::ptx::test {

/// A kernel `k(in, out)` around `body`. It has the registers %p, %h, %r and %d
/// of 1, 16, 32 and 64 bits, %t for the thread's index, %in and %out, %mine and
/// %result for the thread's word of those, and %s for 4 KiB of shared memory.
inline std::string kernelAround(llvm::StringRef body,
                                llvm::StringRef before = "",
                                llvm::StringRef moreParameters = "") {
  return (".version 8.8\n.target sm_90\n.address_size 64\n.file 1 \"k.cu\"\n" +
          before + "\n.visible .entry k(.param .u64 in, .param .u64 out" +
          moreParameters + R"() {
  .reg .pred %p<9>; .reg .b16 %h<9>; .reg .b32 %r<20>, %t, %s;
  .reg .b64 %d<9>, %in, %out, %mine, %result;
  .shared .align 1024 .b8 tile[4096];
  .loc 1 1 1
  ld.param.u64 %in, [in]; ld.param.u64 %out, [out];
  mov.u32 %t, %tid.x; mov.u32 %s, tile;
  mad.wide.u32 %mine, %t, 4, %in; mad.wide.u32 %result, %t, 4, %out;
)" + body +
          "\n  ret;\n}\n")
      .str();
}

inline Buffer bufferOf(std::vector<uint32_t> &words) {
  return {{reinterpret_cast<uint8_t *>(words.data()),
           words.size() * sizeof(uint32_t)}};
}

/// Runs kernels over 1,024 words that count up from 0.
class CheckedRun : public testing::Test {
protected:
  CheckedRun() {
    for (auto [index, word] : llvm::enumerate(in))
      word = index;
    launch.arguments = {bufferOf(in), bufferOf(out)};
  }

  /// The error's message, or "". Sets `fault` and `execution`.
  std::string runModule(llvm::StringRef ptx) {
    fault.reset();
    llvm::Expected<Execution> result = execute(ptx, launch);
    if (result) {
      execution = *result;
      return "";
    }
    return llvm::toString(llvm::handleErrors(
        result.takeError(), [&](std::unique_ptr<KernelError> error) {
          fault = error->fault;
          return llvm::Error(std::move(error));
        }));
  }
  std::string run(llvm::StringRef body, int threads = 32) {
    launch.block = {threads};
    return runModule(kernelAround(body));
  }

  std::vector<uint32_t> in = std::vector<uint32_t>(1024), out = in;
  Launch launch;
  Execution execution;
  std::optional<Fault> fault;
};

} // namespace tf::ptx::test

#endif // TF_TEST_PTX_KERNELS_H
