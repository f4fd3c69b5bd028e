//===- EfficiencyAttribute.cpp - Figures as #tf.efficiency ----------------===//

#include "tf/Analysis/EfficiencyAnalysis.h"

using namespace mlir;
using namespace tf;

static std::optional<Decimal> toDecimal(std::optional<Ratio> ratio) {
  if (!ratio)
    return std::nullopt;
  return Decimal::nearest(ratio->toDouble());
}

static EfficiencyAttr build(MLIRContext *context, const Target &target,
                            EfficiencyKind kind, StringRef cause,
                            const Figures &figures, EfficiencyAttr worst = {}) {
  auto perRequest = [&](Traffic traffic) -> std::optional<Decimal> {
    if (!figures[traffic])
      return std::nullopt;
    return toDecimal(figures[traffic]->perRequest(
        isGlobal(traffic) ? &Counts::sectors : &Counts::wavefronts));
  };
  std::optional<Decimal> width;
  if (figures.widthBytes())
    width = Decimal::nearest(figures.widthBytes());
  return EfficiencyAttr::get(
      context, kind, cause.empty() ? nullptr : StringAttr::get(context, cause),
      width, toDecimal(figures.utilization(target)),
      perRequest(Traffic::GlobalLoad), perRequest(Traffic::GlobalStore),
      perRequest(Traffic::SharedLoad), perRequest(Traffic::SharedStore),
      perRequest(Traffic::AsyncSharedStore), figures.contiguousAndConflictFree,
      worst);
}

static StringRef causeOf(const Bound &bound) {
  if (!bound.openSplit)
    return "run-time value";
  return bound.runTimeValues.empty() ? "open split"
                                     : "open split and run-time value";
}

EfficiencyAttr tf::toAttribute(MLIRContext *context,
                               const Efficiency &efficiency,
                               const Target &target) {
  if (const auto *exact = std::get_if<Exact>(&efficiency))
    return build(context, target, EfficiencyKind::Exact, "", exact->achieved);
  if (const auto *bound = std::get_if<Bound>(&efficiency))
    return build(
        context, target, EfficiencyKind::Bound, causeOf(*bound), bound->best,
        bound->worst ? build(context, target, EfficiencyKind::Guarantee, "",
                             *bound->worst)
                     : nullptr);
  if (const auto *estimate = std::get_if<Estimate>(&efficiency))
    return build(context, target, EfficiencyKind::Estimate, estimate->reason,
                 estimate->likely);
  return build(context, target, EfficiencyKind::Uncosted,
               std::get<Uncosted>(efficiency).reason, Figures());
}
