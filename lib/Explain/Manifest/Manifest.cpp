//===- Manifest.cpp - Several copies between named buffers ----------------===//

#include "tf/Explain/Manifest.h"

#include "ManifestFile.h"
#include "Readers.h"
#include "Side.h"
#include "tf/Explain/Explain.h"
#include "tf/Support/Error.h"
#include "tf/Support/InputText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace tf {

static Error locate(const Record &record, Error error) {
  if (!error)
    return error;
  return make_error<LocatedError>(record.location, toString(std::move(error)));
}

namespace {

/// A copy's side with the name of its buffer, if any, replaced by the layout.
struct NamedSide {
  std::string text, buffer, dtype, suffix;
};

class ManifestReader {
public:
  explicit ManifestReader(const ManifestFile &file)
      : file(file), header(file.header) {}

  Expected<Manifest> read(const Target *target) {
    if (Error error = locate(header, readTarget(target)))
      return error;
    for (const Record &buffer : file.buffers)
      if (Error error = locate(buffer, addBuffer(buffer)))
        return error;
    for (const Record &copy : file.copies)
      if (Error error = locate(copy, addCopy(copy)))
        return error;
    return std::move(manifest);
  }

private:
  Error readTarget(const Target *given) {
    Expected<const Target &> own =
        lookupTarget(header.get("target", defaultTarget().name));
    if (!own)
      return own.takeError();
    manifest.target = given ? given : &*own;
    return Error::success();
  }

  Expected<Side> parseBuffer(const Record &buffer) const {
    // Each copy says which operand of an MMA it means; here any will do.
    SideContext context{.isSource = true};
    if (StringRef type = buffer.get("dtype", header.get("dtype"));
        !type.empty())
      if (Error error = parseElementType(type).moveInto(context.type))
        return error;
    if (StringRef unit = header.get("swizzle-unit"); !unit.empty()) {
      Parser parser(unit);
      if (Error error = parser.finish(parseSwizzleUnit(parser))
                            .moveInto(context.swizzleUnit))
        return error;
    }
    Expected<Side> side = parseSide(buffer.get("layout"), context);
    if (side && !side->type && !buffer.get("read-by").empty())
      return makeError("read-by needs the buffer's dtype");
    if (side && side->needsTile && !buffer.get("read-by").empty())
      return makeError("read-by needs the buffer's shape after its encoding");
    return side;
  }

  Error checkReader(StringRef name, StringRef reader, const Operand &buffer) {
    bool isTma = reader.equals_insensitive("tma");
    if (!isTma && !reader.equals_insensitive("wgmma"))
      return makeError("read-by takes wgmma or tma, not '{0}'",
                       reader.take_front(40));
    StringRef title = isTma ? "TMA" : "wgmma";
    if (isTma && !manifest.target->hasBulkCopy)
      return makeError("{0} has no TMA", manifest.target->name);
    Expected<std::string> form =
        isTma ? matchTmaLayout(buffer) : matchWgmmaLayout(buffer);
    if (!form)
      return makeError("{0} cannot read the buffer '{1}': {2}", title, name,
                       toString(form.takeError()));
    manifest.notes.push_back(
        formatv("{0} can read the buffer '{1}', as {2}", title, name, *form));
    return Error::success();
  }

  Error addBuffer(const Record &buffer) {
    StringRef name = buffer.get("name");
    if (!buffers.try_emplace(name, &buffer).second)
      return makeError("there are two buffers named '{0}'", name);
    Expected<Side> side = parseBuffer(buffer);
    if (!side)
      return makeError("buffer '{0}': {1}", name, toString(side.takeError()));
    BufferUse &use = uses[name] = {side->operand};
    use.isReadByWgmma = buffer.get("read-by").contains_insensitive("wgmma");
    use.isReadByTma = buffer.get("read-by").contains_insensitive("tma");
    SmallVector<StringRef> readers;
    SplitString(buffer.get("read-by"), readers, ", ");
    for (StringRef reader : readers)
      if (Error error = checkReader(name, reader, side->operand))
        return error;
    return Error::success();
  }

  /// A buffer's name may be followed by a slice or by `operand=`.
  Expected<NamedSide> resolve(StringRef text) const {
    text = text.trim();
    for (StringRef name : {text, text.substr(0, text.find_first_of(" \t("))})
      if (const Record *buffer = buffers.lookup(name))
        return NamedSide{
            (buffer->get("layout") + " " + text.substr(name.size())).str(),
            name.str(), buffer->get("dtype").str(),
            text.substr(name.size()).str()};
    if (!text.empty() && text.find_first_of(":.[") == StringRef::npos &&
        !text.starts_with_insensitive("reg") && !text.contains(' '))
      return makeError("no buffer is named '{0}'", text.take_front(40));
    return NamedSide{text.str()};
  }

  /// The type of one side: its buffer's or the copy's, which must not differ.
  static Expected<std::string> typeOf(const NamedSide &side, StringRef own,
                                      StringRef otherwise) {
    if (side.dtype.empty())
      return (own.empty() ? otherwise : own).str();
    if (!own.empty() && expectedToOptional(parseElementType(own)) !=
                            expectedToOptional(parseElementType(side.dtype)))
      return makeError("the copy gives the type {0}, but the buffer '{1}' "
                       "holds {2}",
                       own, side.buffer, side.dtype);
    return side.dtype;
  }

  Expected<Copy> readBetween(const Record &record, const NamedSide &source,
                             const NamedSide &destination) const {
    CopyText text;
    if (Error error = typeOf(source, record.get("dtype"), header.get("dtype"))
                          .moveInto(text.dtype))
      return error;
    StringRef unconverted = record.get(
        "dtype", destination.buffer.empty() ? "" : header.get("dtype"));
    if (Error error = typeOf(destination, record.get("to"), unconverted)
                          .moveInto(text.to))
      return error;
    if (text.dtype.empty() && record.get("to").empty())
      text.dtype = text.to;
    text.src = source.text;
    text.dst = destination.text;
    for (StringRef key :
         {"threads", "tiler", "via", "width", "valid", "operand"})
      *text.find(key) = record.get(key);
    text.swizzleUnit = record.get("swizzle-unit", header.get("swizzle-unit"));
    return readCopy(text, {.fieldPrefix = ""});
  }

  std::optional<BufferUse> useOf(const NamedSide &side) const {
    if (side.buffer.empty())
      return std::nullopt;
    BufferUse use = uses.lookup(side.buffer);
    if (Parser parser(side.suffix); parser.peek("("))
      use.slice = parser.parseSelection();
    return use;
  }

  Error addCopy(const Record &record) {
    NamedSide source, destination;
    if (Error error = resolve(record.get("src")).moveInto(source))
      return error;
    if (Error error = resolve(record.get("dst")).moveInto(destination))
      return error;
    Expected<Copy> copy = readBetween(record, source, destination);
    if (!copy)
      return copy.takeError();
    copy->buffers = {useOf(source), useOf(destination)};
    TransferResult &facts = copy->facts;
    facts.location = record.location;
    facts.kernel = header.get("kernel");
    facts.name = record.get("name");
    facts.sourceBuffer = source.buffer;
    facts.destinationBuffer = destination.buffer;
    StringRef trips = record.get("trips", "1");
    uint32_t count = 0;
    if (trips.getAsInteger(10, count) || count == 0)
      return makeError("trips: '{0}' is no count from 1 to 2^32 - 1",
                       trips.take_front(40));
    facts.staticTrips = count;
    // A manifest gives no grid, so it has no totals for a launch.
    facts.executionsPerLaunch.reset();
    manifest.copies.push_back(std::move(*copy));
    return Error::success();
  }

  const ManifestFile &file;
  const Record &header;
  StringMap<const Record *> buffers;
  StringMap<BufferUse> uses;
  Manifest manifest;
};

} // namespace

Expected<Manifest> readManifest(MemoryBufferRef buffer, const Target *target) {
  Expected<ManifestFile> file = parseManifestFile(buffer);
  if (!file)
    return file.takeError();
  return ManifestReader(*file).read(target);
}

Expected<Manifest> readManifestFile(StringRef path, const Target *target) {
  auto text = readInputText(path, kMaxManifestBytes >> 20);
  if (!text)
    return makeError("cannot read {0}: {1}", path, toString(text.takeError()));
  return readManifest(**text, target);
}

} // namespace tf
