//===- Explain.cpp - What tileferry.explain and its reports call ----------===//

#include "Binding.h"

#include "tf/Emit/CompileTool.h"
#include "tf/Explain/Explain.h"
#include "tf/Explain/Manifest.h"
#include "tf/PTX/Repairs.h"
#include "tf/Report/Options.h"
#include "tf/Report/Views.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace nb::literals;
using namespace tf;
using namespace tf::python;
using std::string;

namespace {

/// Views of Python's bytes objects, which must outlive them.
std::vector<llvm::StringRef> viewsOf(const std::vector<nb::bytes> &objects) {
  std::vector<llvm::StringRef> views;
  views.reserve(objects.size());
  for (const nb::bytes &object : objects)
    views.emplace_back(object.c_str(), object.size());
  return views;
}

/// Null for no name.
const Target *findTarget(const string &name) {
  return name.empty() ? nullptr : &valueOrRaise(lookupTarget(name));
}

Result explainAndRepair(llvm::ArrayRef<Copy> copies, const Target &target) {
  Result result =
      valueOrRaise(explainCopies(copies, target, /*tilePictures=*/true));
  addRepairs(copies, result);
  return result;
}

/// An array's offset, and the extent and stride of each axis, in elements.
using ArrayLayout =
    std::pair<int64_t, std::vector<std::pair<int64_t, int64_t>>>;

Result explainCopy(const std::map<string, string> &fields,
                   const std::array<std::optional<ArrayLayout>, 2> &arrays,
                   const string &targetName) {
  CopyText text;
  for (const auto &[name, value] : fields) {
    if (!text.find(name))
      throw nb::key_error(name.c_str());
    *text.find(name) = value;
  }
  for (auto [role, array] : llvm::zip(kRoles, arrays)) {
    if (!array)
      continue;
    std::vector<Layout> modes;
    for (auto [extent, stride] : array->second)
      modes.emplace_back(extent, stride);
    text.layouts[role] = {.layout = Layout::tuple(std::move(modes)),
                          .offset = array->first};
  }
  Copy copy = valueOrRaise(readCopy(text, {.fieldPrefix = ""}));
  const Target *target = findTarget(targetName);
  return explainAndRepair(copy, target ? *target : defaultTarget());
}

Result explainManifest(const string &path, const string &targetName) {
  Manifest manifest =
      valueOrRaise(readManifestFile(path, findTarget(targetName)));
  Result result = explainAndRepair(manifest.copies, *manifest.target);
  llvm::append_range(result.notes, manifest.notes);
  return result;
}

std::optional<ptx::Dim3> readShape(const string &text, const char *name) {
  if (text.empty())
    return std::nullopt;
  llvm::Expected<ptx::Dim3> shape = ptx::parseShape(text);
  if (!shape)
    throw Failure(name + (": " + llvm::toString(shape.takeError())));
  return *shape;
}

Result explainPtx(const string &source, bool isPath, const string &kernel,
                  const string &variant, const string &grid,
                  const string &block, const string &cluster,
                  const string &arguments,
                  const std::vector<nb::bytes> &buffers,
                  std::optional<int64_t> dynamicShared, bool wholeGrid,
                  std::optional<int64_t> instructionLimit,
                  const string &targetName) {
  ptx::ExplainOptions options{.kernel = kernel,
                              .variant = variant,
                              .grid = readShape(grid, "grid"),
                              .block = readShape(block, "block"),
                              .cluster = readShape(cluster, "cluster"),
                              .arguments = arguments,
                              .buffers = viewsOf(buffers),
                              .dynamicSharedBytes = dynamicShared,
                              .target = findTarget(targetName),
                              .wholeGrid = wholeGrid,
                              .keepSharedPatterns = true};
  options.instructionLimit =
      instructionLimit.value_or(options.instructionLimit);
  nb::gil_scoped_release unlocked;
  ptx::Explanation explanation =
      valueOrRaise(isPath ? ptx::explainPath(source, options)
                          : ptx::explainText(source, "<ptx>", options));
  ptx::addRepairs(explanation);
  return std::move(explanation.result);
}

string render(const Result &result, const string &formatName, bool pictures) {
  string text;
  llvm::raw_string_ostream os(text);
  ReportFormat format = valueOrRaise(parseReportFormat(formatName));
  if (format == ReportFormat::Text)
    printTextReport(os, result, pictures);
  else if (format == ReportFormat::Json)
    printJsonReport(os, result);
  else if (format == ReportFormat::Html)
    printHtmlReport(os, result);
  return text;
}

using Flag = std::optional<string>;

/// The gate's errors and its notes, each one a line.
std::pair<string, string> gate(const Result &result, const Flag &minWidth,
                               const Flag &minUtilization,
                               const Flag &maxConflicts, const Flag &baseline,
                               const string &waive, const string &excuse) {
  GateOptions options = valueOrRaise(parseGateFlags(
      {minWidth, minUtilization, maxConflicts, baseline, waive, excuse}));
  if (!options.isEnabled())
    throw nb::type_error("give a threshold or a baseline to check against");
  ReportOutcome outcome =
      reportResult(result, {.format = ReportFormat::None, .gate = options});
  if (outcome.exitCode == ExitCode::BadInput)
    throw Failure(outcome.findings.front().message);
  string errors, notes;
  for (const Finding &finding : outcome.findings) {
    llvm::raw_string_ostream os(finding.isNote() ? notes : errors);
    printFindings(os, finding, "tileferry");
  }
  return {errors, notes};
}

} // namespace

void tf::python::bindExplain(nb::module_ &module) {
  nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::class_<Result>(module, "Result")
      .def("render", &render, "format"_a, "pictures"_a = false)
      .def("gate", &gate, "min_width"_a.none(), "min_utilization"_a.none(),
           "max_conflicts"_a.none(), "baseline"_a.none(), "waive"_a,
           "excuse"_a);
  module.def("explain_copy", &explainCopy, "fields"_a, "arrays"_a, "target"_a,
             unlocked);
  module.def("explain_manifest", &explainManifest, "path"_a, "target"_a = "",
             unlocked);
  module.def("explain_ptx", &explainPtx, "source"_a, "is_path"_a,
             "kernel"_a = "", "variant"_a = "", "grid"_a = "", "block"_a = "",
             "cluster"_a = "", "args"_a = "", "buffers"_a = nb::list(),
             "dynamic_shared"_a.none() = nb::none(), "whole_grid"_a = false,
             "instruction_limit"_a.none() = nb::none(), "target"_a = "");
  module.def("run_compile_tool", [](const std::vector<nb::bytes> &arguments) {
    return runCompileTool(viewsOf(arguments));
  });
}
