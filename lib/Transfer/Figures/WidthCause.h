//===- WidthCause.h - What keeps a copy from its widest access ------------===//

#ifndef TF_LIB_TRANSFER_FIGURES_WIDTHCAUSE_H
#define TF_LIB_TRANSFER_FIGURES_WIDTHCAUSE_H

#include "tf/Transfer/Plan.h"

namespace tf {

/// Nothing if the path has the widest access that its spaces allow.
std::optional<std::string> explainWidth(const Path &path, const Target &target);

/// The run-time values in a transfer's types that can change its figures.
std::string describeRunTimeValues(const Transfer &transfer,
                                  const Target &target);

} // namespace tf

#endif // TF_LIB_TRANSFER_FIGURES_WIDTHCAUSE_H
