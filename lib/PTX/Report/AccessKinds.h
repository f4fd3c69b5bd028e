//===- AccessKinds.h - What a report calls each kind of access ------------===//

#ifndef TF_LIB_PTX_REPORT_ACCESSKINDS_H
#define TF_LIB_PTX_REPORT_ACCESSKINDS_H

#include "Program/Program.h"

namespace tf::ptx {

struct AccessKind {
  /// "ld.global".
  std::string instruction;
  llvm::StringRef description;
  /// Why it is not costed; or empty.
  llvm::StringRef uncosted;
  /// Its requests, though not costed, would show in the totals.
  bool hidesRequests = false;
};

/// The kind of a Memory op's requests to `space`, which for a generic access
/// is where its addresses were seen to lead.
AccessKind kindOfAccess(const Program &program, const Op &op, Space space);

} // namespace tf::ptx

#endif // TF_LIB_PTX_REPORT_ACCESSKINDS_H
