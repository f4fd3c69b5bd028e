//===- ConversionRule.cpp - How a function's copies convert elements ------===//

#include "tf/Dialect/ConversionRule.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace tf;

static std::optional<ConversionRule> ruleNamedBy(Attribute value) {
  auto name = dyn_cast_if_present<StringAttr>(value);
  if (!name)
    return std::nullopt;
  return llvm::StringSwitch<std::optional<ConversionRule>>(name.getValue())
      .Case("saturating", ConversionRule::Saturating)
      .Case("nonsaturating", ConversionRule::Nonsaturating)
      .Case("nonzero", ConversionRule::Nonzero)
      .Default(std::nullopt);
}

ConversionRule tf::conversionRuleOf(Operation *op) {
  while (op && !isa<FunctionOpInterface>(op))
    op = op->getParentOp();
  return ruleNamedBy(op ? op->getAttr(kConversionAttrName) : nullptr)
      .value_or(ConversionRule::Saturating);
}

LogicalResult tf::verifyConversionRule(Operation *op, Attribute value) {
  if (isa<FunctionOpInterface>(op) && ruleNamedBy(value))
    return success();
  return op->emitOpError("may have ")
         << kConversionAttrName
         << R"( only as "saturating", "nonsaturating" or "nonzero", )"
            "on a function";
}
