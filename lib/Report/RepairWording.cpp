//===- RepairWording.cpp - Repairs in words -------------------------------===//

#include "Wording.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using namespace tf::report;

static std::string describePrice(const Repair &repair) {
  llvm::SmallVector<std::string, 3> parts;
  if (repair.sharedBytes)
    parts.push_back(formatCount(std::abs(repair.sharedBytes)) + " B " +
                    (repair.sharedBytes > 0 ? "more" : "less") +
                    " of shared memory");
  if (repair.registers)
    parts.push_back(formatCount(repair.registers, "register") + " a thread");
  if (repair.barriers)
    parts.push_back(formatCount(repair.barriers, "barrier"));
  return parts.empty() ? "no shared memory, register or barrier"
                       : llvm::join(parts, ", ");
}

llvm::StringRef report::repairKindName(Repair::Kind kind) {
  constexpr llvm::StringRef kNames[] = {"shared_layout", "split", "route",
                                        "order", "advice"};
  return kNames[size_t(kind)];
}

void report::addRepairRemarks(std::vector<Remark> &remarks,
                              llvm::ArrayRef<Repair> repairs,
                              const Target &target) {
  for (const Repair &repair : repairs) {
    bool isAdvice = repair.kind == Repair::Kind::Advice;
    remarks.emplace_back(isAdvice ? "advice" : "repair", repair.summary);
    remarks.emplace_back("  predicted",
                         describeEfficiency(repair.after, target));
    if (!isAdvice)
      remarks.emplace_back("  price", describePrice(repair));
    llvm::SmallVector<std::string, 2> flags;
    for (const auto &[flag, value] : repair.flags)
      flags.push_back(llvm::formatv("--{0}='{1}'", flag, value));
    if (!flags.empty())
      remarks.emplace_back("  paste", llvm::join(flags, " "));
  }
}
