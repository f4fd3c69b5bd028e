//===- Predicates.h - Which threads run a path's accesses, as IR ----------===//

#ifndef TF_LIB_CONVERSION_ATOMS_PREDICATES_H
#define TF_LIB_CONVERSION_ATOMS_PREDICATES_H

#include "Integer.h"
#include "tf/Transfer/Plan.h"

namespace tf {

class Predicates {
public:
  /// `valid` has one extent a mode, of which the run-time ones are read.
  Predicates(const Path &path, Integer thread, llvm::ArrayRef<Integer> valid)
      : path(path), thread(thread), valid(valid) {}

  /// Whether this thread runs the access.
  Integer runs(Role role, const Access &access);
  /// How many bytes of a cp.async exist in the source.
  Integer sourceBytes(const Access &access);

private:
  Integer isIn(SetId set);
  Integer emitMembership(const ThreadSet &set);
  /// Whether the run-time extents leave this thread all of the values.
  Integer areValid(Role role, llvm::ArrayRef<int> values);

  const Path &path;
  Integer thread;
  llvm::ArrayRef<Integer> valid;
  llvm::DenseMap<SetId, Integer> memberships;
  /// By mode: how far the valid extent lies past the thread's first element.
  llvm::DenseMap<int, Integer> room;
};

} // namespace tf

#endif // TF_LIB_CONVERSION_ATOMS_PREDICATES_H
