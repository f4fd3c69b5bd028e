//===- Passes.td - Passes that analyze and complete copies ----------------===//

#ifndef TF_TRANSFORMS_PASSES_TD
#define TF_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def TF_TargetOption : Option<"target", "target", "std::string", "",
    "The GPU, such as sm_90; by default the gpu.module's #nvvm.target">;

def AnalyzeTransferEfficiencyPass
    : Pass<"analyze-transfer-efficiency", "::mlir::ModuleOp"> {
  let summary = "Work out how efficiently each copy moves its bytes";
  let description = [{
    Attaches a `#tf.efficiency` to each copy, replacing any that is there. On
    request it emits a remark for each copy, writes a report, and fails where a
    copy is below a threshold or a baseline. Those four options are `off` by
    default, and an empty one is an error.
  }];
  let dependentDialects = ["::tf::TileFerryDialect"];
  let options = [
    TF_TargetOption,
    Option<"report", "report", "std::string", "",
           "The report's format: text, json, html or none">,
    Option<"reportFile", "report-file", "std::string", "",
           "Where the report goes; by default -, the standard output">,
    Option<"pictures", "pictures", "bool", "false",
           "Draw pictures in a text report">,
    Option<"remarks", "remarks", "bool", "false",
           "Emit a remark for each copy, even with no --remarks-filter">,
    Option<"minWidth", "min-width", "std::string", [{"off"}],
           "Fail below this many bytes a lane">,
    Option<"minUtilization", "min-utilization", "std::string", [{"off"}],
           "Fail below this utilization, as 0.75 or 75%">,
    Option<"maxConflicts", "max-conflicts", "std::string", [{"off"}],
           "Fail above this many wavefronts for each ideal one">,
    Option<"baseline", "baseline", "std::string", [{"off"}],
           "Fail where a copy is worse than in this JSON report">,
    Option<"waive", "waive", "std::string", "",
           "Pass what is unproven: open-split, estimate, uncosted, choice, new or all">,
    Option<"excuse", "excuse", "std::string", "",
           "Do not judge these copies, each given by name, buffer or FILE:LINE">,
    ListOption<"block", "block", "int64_t",
               "The block's shape X,Y,Z, for a kernel that states none">
  ];
}

def AssignThreadsPass : Pass<"tf-assign-threads", "::mlir::ModuleOp"> {
  let summary = "Write a per-thread split into each copy that has none";
  let description = [{
    Picks the cheapest split that it finds over the kernel's `known_block_size`,
    under the copy's pins, and removes that copy's `tf.efficiency`. A split that
    is already written stays.
  }];
  let dependentDialects = ["::tf::TileFerryDialect"];
  let options = [TF_TargetOption];
}

def PlanCopiesPass : Pass<"tf-plan-copies", "::mlir::ModuleOp"> {
  let summary = "Turn a copy between two whole tensors into a tiled kernel";
  let description = [{
    Acts on a kernel that states neither its block nor its grid, and whose one
    copy is a `tf.copy` between global tiles with no split. It chooses the tile,
    the staging and the launch shape, and replaces the copy with those of a tile.
  }];
  let dependentDialects = ["::tf::TileFerryDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::scf::SCFDialect"];
  let options = [TF_TargetOption];
}

def OptimizeTransfersPass : Pass<"tf-optimize-transfers", "::mlir::ModuleOp"> {
  let summary = "Repair inefficient copies";
  let description = [{
    In each `gpu.func` kernel, changes shared layouts, splits, register layouts
    that only elementwise work sees, pinned instructions and routes, wherever the
    ranking finds a sure gain. It places the barriers that a new split needs.
    Results, global layouts and layouts that escape stay as they are.
  }];
  let dependentDialects = ["::tf::TileFerryDialect", "::mlir::gpu::GPUDialect"];
  let options = [
    TF_TargetOption,
    Option<"keepPins", "keep-pins", "bool", "false",
           "Leave every via and width as it is">,
    Option<"remarks", "remarks", "bool", "false",
           "Emit a remark for each repair that is made">
  ];
}

#endif // TF_TRANSFORMS_PASSES_TD
