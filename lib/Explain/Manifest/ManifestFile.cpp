//===- ManifestFile.cpp - The YAML of a manifest, as located strings ------===//
//
// LLVM's parser is lazy, and the reader stops at the first node that it does
// not expect, so it never descends into deep nesting.
//
//===----------------------------------------------------------------------===//

#include "ManifestFile.h"

#include "tf/Explain/Explain.h"
#include "tf/Explain/Manifest.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;

namespace tf {
namespace {

constexpr StringRef kHeaderKeys[] = {"kernel",       "target",  "dtype",
                                     "swizzle-unit", "buffers", "copies"};
constexpr StringRef kBufferKeys[] = {"layout", "dtype", "read-by"};
constexpr StringRef kCopyKeys[] = {
    "name",    "src",   "dst",   "dtype", "to",      "via",         "width",
    "threads", "tiler", "valid", "trips", "operand", "swizzle-unit"};

class FileReader {
public:
  explicit FileReader(MemoryBufferRef buffer)
      : path(buffer.getBufferIdentifier()), stream(buffer, sources) {
    sources.setDiagHandler(
        [](const SMDiagnostic &diagnostic, void *reader) {
          static_cast<FileReader *>(reader)->fail(diagnostic.getLoc(),
                                                  "not valid YAML: " +
                                                      diagnostic.getMessage());
        },
        this);
  }

  Expected<ManifestFile> read() {
    yaml::document_iterator document = stream.begin();
    readRecord(document->getRoot(), "the manifest", kHeaderKeys, file.header);
    if (file.copies.empty())
      fail({}, "the manifest has no copies");
    if (!failure && ++document != stream.end())
      fail(start(document->getRoot()), "the manifest has a second document");
    if (failure)
      return make_error<LocatedError>(*failure);
    return std::move(file);
  }

private:
  static SMLoc start(const yaml::Node *node) {
    return node ? node->getSourceRange().Start : SMLoc();
  }

  SourceLocation locate(SMLoc place) const {
    if (!sources.FindBufferContainingLoc(place))
      return {path, 1, 1};
    auto [line, column] = sources.getLineAndColumn(place);
    return {path, int(line), int(column)};
  }

  void fail(SMLoc place, const Twine &message) {
    if (!failure)
      failure.emplace(locate(place), message.str());
  }

  /// Visits the entries of a mapping or a sequence until something fails.
  template <typename Collection, typename Visit>
  void forEach(yaml::Node *node, const Twine &expected, Visit visit) {
    auto *collection = dyn_cast_or_null<Collection>(node);
    if (!collection)
      return fail(start(node), "expected " + expected);
    for (auto &entry : *collection) {
      visit(entry);
      if (failure)
        return;
    }
  }

  std::string readScalar(yaml::Node *node, const Twine &what) {
    SmallString<128> storage;
    if (auto *scalar = dyn_cast_or_null<yaml::ScalarNode>(node))
      return scalar->getValue(storage).str();
    if (auto *block = dyn_cast_or_null<yaml::BlockScalarNode>(node))
      return block->getValue().str();
    fail(start(node), "expected text for " + what);
    return "";
  }

  std::string readText(yaml::Node *node, StringRef key) {
    if (!isa_and_present<yaml::SequenceNode>(node))
      return readScalar(node, "'" + key + "'");
    SmallVector<std::string> items;
    forEach<yaml::SequenceNode>(node, "a list", [&](yaml::Node &item) {
      items.push_back(readScalar(&item, "an item of '" + key + "'"));
    });
    return join(items, ",");
  }

  void readField(yaml::KeyValueNode &entry, StringRef what,
                 ArrayRef<StringRef> keys, Record &record) {
    SMLoc place = start(entry.getKey());
    std::string key = StringRef(readScalar(entry.getKey(), "a key")).lower();
    replace(key, '_', '-');
    if (record.fields.empty())
      record.location = locate(place);
    if (!is_contained(keys, key))
      fail(place,
           formatv("unknown key '{0}' in {1}; its keys are {2}",
                   StringRef(key).take_front(40), what, join(keys, ", ")));
    auto [field, isNew] = record.fields.try_emplace(key);
    if (!isNew)
      fail(place, "'" + key + "' is given twice");
    if (failure)
      return;
    if (key == "buffers")
      readBuffers(entry.getValue());
    else if (key == "copies")
      readCopies(entry.getValue());
    else
      field->second = readText(entry.getValue(), key);
  }

  void readRecord(yaml::Node *node, StringRef what, ArrayRef<StringRef> keys,
                  Record &record) {
    record.location = locate(start(node));
    forEach<yaml::MappingNode>(
        node, what + " as a mapping with the keys " + join(keys, ", "),
        [&](yaml::KeyValueNode &entry) {
          readField(entry, what, keys, record);
        });
  }

  void readBuffers(yaml::Node *node) {
    forEach<yaml::MappingNode>(
        node, "a mapping from names to buffers",
        [&](yaml::KeyValueNode &entry) {
          std::string name = readScalar(entry.getKey(), "a buffer's name");
          if (failure)
            return;
          Record &buffer = file.buffers.emplace_back();
          if (isa_and_present<yaml::MappingNode>(entry.getValue()))
            readRecord(entry.getValue(), "a buffer", kBufferKeys, buffer);
          else
            buffer.fields["layout"] = readScalar(entry.getValue(), "a buffer");
          buffer.fields["name"] = name;
          buffer.location = locate(start(entry.getKey()));
        });
  }

  void readCopies(yaml::Node *node) {
    forEach<yaml::SequenceNode>(
        node, "a list of copies", [&](yaml::Node &copy) {
          if (file.copies.size() == kMaxManifestCopies)
            return fail(start(&copy),
                        "the manifest has more copies than the limit "
                        "of " +
                            Twine(kMaxManifestCopies));
          readRecord(&copy, "a copy", kCopyKeys, file.copies.emplace_back());
        });
  }

  std::string path;
  SourceMgr sources;
  yaml::Stream stream;
  ManifestFile file;
  std::optional<LocatedError> failure;
};

} // namespace

Expected<ManifestFile> parseManifestFile(MemoryBufferRef buffer) {
  if (buffer.getBufferSize() > kMaxManifestBytes)
    return make_error<LocatedError>(
        SourceLocation{buffer.getBufferIdentifier().str(), 1, 1},
        formatv("the manifest is over the limit of {0} bytes",
                kMaxManifestBytes));
  return FileReader(buffer).read();
}

} // namespace tf
