//===- ManifestFile.h - The YAML of a manifest, as located strings --------===//

#ifndef TF_LIB_EXPLAIN_MANIFEST_MANIFESTFILE_H
#define TF_LIB_EXPLAIN_MANIFEST_MANIFESTFILE_H

#include "tf/Model/Result.h"

#include "llvm/Support/MemoryBufferRef.h"

#include <map>

namespace tf {

/// A mapping of keys to text. A list of scalars is joined with commas.
struct Record {
  SourceLocation location;
  std::map<std::string, std::string, std::less<>> fields;

  /// The value of `key`, or `otherwise` if it is absent.
  llvm::StringRef get(llvm::StringRef key,
                      llvm::StringRef otherwise = "") const {
    auto field = fields.find(key);
    return field == fields.end() ? otherwise : llvm::StringRef(field->second);
  }
};

struct ManifestFile {
  Record header;
  /// Each has its `name`.
  std::vector<Record> buffers;
  std::vector<Record> copies;
};

/// Checks the keys, but not their values. Fails with a LocatedError.
llvm::Expected<ManifestFile> parseManifestFile(llvm::MemoryBufferRef buffer);

} // namespace tf

#endif // TF_LIB_EXPLAIN_MANIFEST_MANIFESTFILE_H
