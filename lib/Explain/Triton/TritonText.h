//===- TritonText.h - Triton's types and encodings, as it prints them -----===//

#ifndef TF_LIB_EXPLAIN_TRITON_TRITONTEXT_H
#define TF_LIB_EXPLAIN_TRITON_TRITONTEXT_H

#include "tf/Explain/ElementType.h"
#include "tf/Layout/Parser.h"

#include <map>
#include <memory>

namespace tf {

/// One attribute, such as #ttg.blocked<{...}>, not yet checked.
struct TritonEncoding {
  /// "blocked".
  std::string name;
  /// By key in lower case. A number or a truth value is a list of one, and a
  /// list of numbers is one row.
  std::map<std::string, std::vector<Shape>> fields;
  std::shared_ptr<const TritonEncoding> parent;
  /// The interval:+pad pairs of padded_shared.
  llvm::SmallVector<std::pair<int64_t, int64_t>, 1> paddings;

  bool isShared() const { return llvm::StringRef(name).contains("shared"); }
};

struct TritonType {
  TritonEncoding encoding;
  /// Empty for a bare encoding.
  Shape shape;
  /// Of the buffer that a memdesc is a window of, if it says.
  Shape allocatedShape;
  std::optional<ElementType> element;
};

bool atTritonType(Parser parser);
/// Any `#alias = ENCODING` lines, and then an encoding, an alias, a tensor or a
/// memdesc. If nothing follows the aliases, the last one is meant.
TritonType parseTritonType(Parser &parser);

} // namespace tf

#endif // TF_LIB_EXPLAIN_TRITON_TRITONTEXT_H
