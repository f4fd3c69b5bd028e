//===- LowerToNVVM.h - From kernels with tiles to the LLVM dialect --------===//

#ifndef TF_PIPELINES_LOWERTONVVM_H
#define TF_PIPELINES_LOWERTONVVM_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace tf {

struct LowerToNVVMOptions : mlir::PassPipelineOptions<LowerToNVVMOptions> {
  Option<std::string> target{
      *this, "target",
      llvm::cl::desc("The GPU; by default the gpu.module's #nvvm.target")};
  Option<std::string> report{
      *this, "report",
      llvm::cl::desc("Also write a report: text, json or html")};
  Option<std::string> reportFile{*this, "report-file",
                                 llvm::cl::desc("Where the report goes")};
  Option<bool> remarks{*this, "remarks",
                       llvm::cl::desc("Emit a remark for each copy"),
                       llvm::cl::init(true)};
  Option<bool> scalar{
      *this, "scalar",
      llvm::cl::desc(
          "Move one element at a time, as a reference; no analysis")};
};

/// Assigns threads, analyzes and lowers. It runs on a builtin.module.
void buildLowerToNVVMPipeline(mlir::OpPassManager &passes,
                              const LowerToNVVMOptions &options);

} // namespace tf

#endif // TF_PIPELINES_LOWERTONVVM_H
