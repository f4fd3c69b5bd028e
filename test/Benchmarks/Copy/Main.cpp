//===- Main.cpp - From layouts to PTX in one process, timed ---------------===//
//
// The compiler behind benchmarks/copy. It takes a target, and reads one JSON
// line a copy with the dtype, to, src and dst of tf-explain. For each it prints
// the PTX, the launch (blocks, threads, shared bytes) and the time.
//
// `weights` and `order` replace those of the planner's Tuning. With `plan_only`
// it prints just the plan's terms and the kind of copy.
//
//===----------------------------------------------------------------------===//

#include "tf/Emit/CopyEmitter.h"
#include "tf/Planner/PlanCopy.h"
#include "tf/Support/Error.h"

#include "llvm/Support/JSON.h"

#include <chrono>
#include <iostream>

using namespace llvm;
using namespace tf;

namespace {

struct Request {
  Copy copy;
  Tuning tuning = defaultTuning();
  bool planOnly = false;
};

Expected<Request> readRequest(StringRef line) {
  Expected<json::Value> value = json::parse(line);
  if (!value)
    return value.takeError();
  json::Path::Root root;
  json::ObjectMapper fields(*value, root);
  Request request;
  CopyText text;
  std::vector<double> weights;
  std::vector<int64_t> order;
  if (!fields || !fields.map("dtype", text.dtype) ||
      !fields.map("to", text.to) || !fields.map("src", text.src) ||
      !fields.map("dst", text.dst) || !fields.mapOptional("weights", weights) ||
      !fields.mapOptional("order", order) ||
      !fields.mapOptional("plan_only", request.planOnly))
    return root.getError();
  Tuning &tuning = request.tuning;
  if ((!weights.empty() && weights.size() != tuning.cached.size()) ||
      (!order.empty() && order.size() != 3))
    return makeError("expected {0} weights, and an order of 3 numbers",
                     tuning.cached.size());
  copy(weights, tuning.streaming.begin());
  copy(weights, tuning.cached.begin());
  if (!order.empty())
    tuning.orders.fill({order[0], order[1], order[2]});
  if (Error error =
          readCopy(text, {.wholeKernel = true}).moveInto(request.copy))
    return error;
  return request;
}

Expected<json::Object> plan(const Request &request, const Target &target) {
  Expected<PlannedCopy> planned =
      planCopy(request.copy.transfer, target, request.tuning);
  if (!planned)
    return planned.takeError();
  return json::Object{{"terms", json::Array(planned->terms)},
                      {"kind", int(planned->kind)}};
}

Expected<json::Object> compile(const Request &request, CopyEmitter &emitter) {
  Expected<CompiledKernel> compiled =
      emitter.compile(request.copy, request.tuning);
  if (!compiled)
    return compiled.takeError();
  const runtime::Signature &launch = compiled->signature;
  return json::Object{{"ptx", compiled->ptx},
                      {"launch", json::Array{launch.grid[0], launch.block[0],
                                             launch.sharedBytes}}};
}

} // namespace

int main(int argc, char **argv) {
  ExitOnError orExit("error: ");
  const Target &target =
      argc > 1 ? orExit(lookupTarget(argv[1])) : defaultTarget();
  CopyEmitter emitter(target);
  for (std::string line; std::getline(std::cin, line);) {
    auto start = std::chrono::steady_clock::now();
    Request request = orExit(readRequest(line));
    json::Object answer = orExit(request.planOnly ? plan(request, target)
                                                  : compile(request, emitter));
    std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    answer["milliseconds"] = taken.count();
    outs() << json::Value(std::move(answer)) << "\n";
    outs().flush();
  }
}
