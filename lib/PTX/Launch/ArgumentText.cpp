//===- ArgumentText.cpp - A kernel's arguments, as typed ------------------===//

#include "ArgumentText.h"

#include "LaunchState.h"
#include "tf/PTX/Explain.h"
#include "tf/Support/Error.h"
#include "tf/Support/InputText.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Regex.h"

using namespace tf;
using namespace tf::ptx;
using llvm::Expected;
using llvm::StringRef;

bool ptx::isNull(StringRef number) {
  return llvm::is_contained({"null", "nullptr", "none"}, number.lower());
}

bool ptx::isBoolean(StringRef number) {
  return llvm::is_contained({"true", "false"}, number.lower());
}

/// Decimal or hexadecimal, with a sign and with _ between digits.
static std::optional<__int128> parseInteger(StringRef text) {
  std::string digits = isNull(text) ? "0"
                       : isBoolean(text)
                           ? (text.equals_insensitive("true") ? "1" : "0")
                           : text.str();
  llvm::erase(digits, '_');
  StringRef rest = digits;
  bool negative = rest.consume_front("-");
  if (!negative)
    rest.consume_front("+");
  uint64_t magnitude = 0;
  unsigned radix = rest.consume_front_insensitive("0x") ? 16 : 10;
  if (rest.getAsInteger(radix, magnitude))
    return std::nullopt;
  return negative ? -__int128(magnitude) : magnitude;
}

static std::optional<double> parseReal(StringRef text) {
  double value = 0;
  if (!text.empty() &&
      (llvm::to_float(text, value) ||
       (text.size() > 1 && text.consume_back_insensitive("f") &&
        llvm::to_float(text, value))))
    return value;
  return std::nullopt;
}

bool ptx::isRealNumber(StringRef number) {
  return !parseInteger(number) &&
         !llvm::all_of(number.ltrim("+-"), llvm::isDigit) && parseReal(number);
}

Expected<uint64_t> ptx::encodeNumber(StringRef number, Type type) {
  std::optional<__int128> integer = parseInteger(number);
  std::optional<double> real = integer ? double(*integer) : parseReal(number);
  if (!real)
    return makeError("'{0}' is not a number", number);
  if (type.kind == Type::Bits && isRealNumber(number) && type.bits >= 32)
    type.kind = type.bits == 32 ? Type::F32 : Type::F64;
  if (type.isFloat())
    return fromDouble(type.kind, *real, Rounding::NearestEven);
  if (isRealNumber(number))
    return makeError("'{0}' is not an integer", number);
  // PTX declares signed parameters as unsigned too.
  __int128 half = __int128(1) << (std::min<int>(type.bits, 64) - 1);
  if (!integer || *integer < -half ||
      *integer >= (type.isSigned() ? half : 2 * half))
    return makeError("{0} does not fit in {1} bits", number, int(type.bits));
  return uint64_t(*integer);
}

namespace {

/// As PTX, MLIR or NumPy spell it: s32, i32, int32.
Expected<Type> parseElementType(StringRef given) {
  std::string name = given.trim().lower();
  for (auto [prefix, ours] : {std::pair("uint", "u"),
                              {"int", "s"},
                              {"i", "s"},
                              {"bfloat", "bf"},
                              {"float", "f"},
                              {"fp", "f"}})
    if (StringRef rest = name; rest.consume_front(prefix)) {
      name = ours + rest.str();
      break;
    }
  std::optional<Type> type = Type::parse(name == "bool" ? "u8" : name);
  if (!type || type->isPair || type->bits < 8 || type->bits > 64)
    return makeError("'{0}' is not a type such as i32, u8 or f32",
                     given.trim());
  return *type;
}

/// An integer in a real number's notation, as numpy.savetxt writes it, in plain
/// digits. Any other text stays as it is.
std::string withoutExponent(StringRef number) {
  llvm::APFloat real(llvm::APFloat::IEEEquad());
  llvm::APSInt integer(/*BitWidth=*/128, /*isUnsigned=*/false);
  bool isExact = false;
  if (isRealNumber(number) &&
      llvm::expectedToOptional(
          real.convertFromString(number, llvm::APFloat::rmNearestTiesToEven)) &&
      real.convertToInteger(integer, llvm::APFloat::rmTowardZero, &isExact) ==
          llvm::APFloat::opOK)
    return llvm::toString(integer, 10);
  return number.str();
}

/// A `#` starts a comment.
llvm::Error appendNumbers(StringRef list, Type type,
                          std::vector<uint8_t> &bytes) {
  constexpr const char *kSeparators = " \t\r\n,;[]()";
  constexpr size_t kMaxNumberBytes = 128;
  bool isInteger = type.kind == Type::Signed || type.kind == Type::Unsigned;
  for (auto next = llvm::getToken(list, kSeparators); !next.first.empty();
       next = llvm::getToken(next.second, kSeparators)) {
    StringRef number = next.first;
    if (number.starts_with("#")) {
      next.second = next.second.split('\n').second;
      continue;
    }
    if (number.size() > kMaxNumberBytes)
      return makeError("'{0}...' is not a number", number.take_front(32));
    Expected<uint64_t> bits =
        encodeNumber(isInteger ? withoutExponent(number) : number.str(), type);
    if (!bits)
      return bits.takeError();
    if (bytes.size() >= kMaxContentBytes)
      return makeError("the contents pass the limit of {0} MiB",
                       kMaxContentBytes >> 20);
    llvm::append_range(bytes, bytesOf(*bits).take_front(type.bytes()));
  }
  return llvm::Error::success();
}

/// The data of a NumPy file, which must be dense, little-endian and of `type`.
Expected<StringRef> skipNumpyHeader(StringRef file, std::optional<Type> type) {
  constexpr size_t kLengthAt = 8;
  if (file.size() < kLengthAt + 4 || !file.starts_with("\x93NUMPY"))
    return makeError("it is not a NumPy array");
  const char *length = file.data() + kLengthAt;
  size_t end = file[6] == 1
                   ? kLengthAt + 2 + llvm::support::endian::read16le(length)
                   : kLengthAt + 4 + llvm::support::endian::read32le(length);
  StringRef header = file.take_front(end);
  StringRef stored = header.split("'descr': '").second.split('\'').first;
  if (end > file.size() || header.contains("'fortran_order': True") ||
      header.contains("'>"))
    return makeError("it is not a whole little-endian array in C order");
  if (llvm::SmallVector<StringRef, 2> found;
      llvm::Regex("'([<|=][OSUT][0-9]*)'").match(header, &found))
    return makeError("it holds {0} ('{1}'), not numbers",
                     found[1][1] == 'O' ? "Python objects" : "strings",
                     found[1]);
  if (type && (stored.substr(2) != std::to_string(type->bytes()) ||
               stored.contains('f') != type->isFloat()))
    return makeError("it holds '{0}', which is not the type given", stored);
  return file.drop_front(end);
}

/// .bin and .npy files are binary; any other holds numbers as text.
llvm::Error readContents(StringRef path, std::optional<Type> type,
                         std::vector<uint8_t> &bytes) {
  bool isNumpy = path.ends_with_insensitive(".npy");
  bool isText = !isNumpy && !path.ends_with_insensitive(".bin");
  auto file =
      (isText ? readInputText : readInputFile)(path, kMaxContentBytes >> 20);
  if (!file)
    return file.takeError();
  StringRef data = (*file)->getBuffer();
  if (isText && !type)
    return makeError("numbers in text need a type, as in ptr:i32@{0}", path);
  if (isText)
    return appendNumbers(data, *type, bytes);
  if (isNumpy)
    if (llvm::Error error = skipNumpyHeader(data, type).moveInto(data))
      return error;
  bytes.assign(data.bytes_begin(), data.bytes_end());
  return llvm::Error::success();
}

/// `[1,2,3]` or `@path`.
llvm::Error parseContents(StringRef text, std::optional<Type> type,
                          std::vector<uint8_t> &bytes) {
  if (text.consume_front("@")) {
    if (llvm::Error error = readContents(text.trim(), type, bytes))
      return makeError("cannot read {0}: {1}", text.trim(),
                       llvm::toString(std::move(error)));
    return llvm::Error::success();
  }
  if (!type || !text.starts_with("[") || !text.ends_with("]"))
    return makeError("contents are written as ptr:i32[1,2,3] or ptr:i32@FILE");
  return appendNumbers(text, *type, bytes);
}

/// What follows `ptr`: `[+OFFSET][:TYPE][CONTENTS | $BUFFER]`.
llvm::Error parsePointer(StringRef rest, ArgumentText &pointer) {
  constexpr int64_t kLargestOffset = regionBase(1) / 4;
  pointer.kind = ArgumentText::Pointer;
  StringRef contents = rest.substr(rest.find_first_of("[@$"));
  auto [offset, typeName] = rest.drop_back(contents.size()).split(':');
  if (offset = offset.trim(); !offset.empty()) {
    std::optional<__int128> bytes = parseInteger(offset.drop_front().trim());
    if (!bytes || *bytes < 0 || *bytes > kLargestOffset ||
        (offset[0] != '+' && offset[0] != '-'))
      return makeError("'{0}' is not an offset in bytes, as in ptr+4", offset);
    pointer.pointerOffsetBytes = offset[0] == '-' ? -*bytes : *bytes;
  }
  std::optional<Type> type;
  if (!typeName.trim().empty())
    if (llvm::Error error = parseElementType(typeName).moveInto(type))
      return error;
  if (contents.starts_with("$") &&
      llvm::to_integer(contents.drop_front(), pointer.buffer.emplace(), 10))
    return llvm::Error::success();
  return contents.empty() ? llvm::Error::success()
                          : parseContents(contents, type, pointer.bytes);
}

Expected<std::vector<ArgumentText>> parseList(StringRef text, int depth);

llvm::Error parseValue(StringRef text, ArgumentText &value, int depth) {
  value.text = text;
  if (text == "?" || text.equals_insensitive("unknown"))
    return llvm::Error::success();
  if (text.consume_front_insensitive("ptr"))
    return parsePointer(text, value);
  if (text.starts_with("{") && text.ends_with("}")) {
    value.kind = ArgumentText::Struct;
    return parseList(text.drop_front().drop_back(), depth + 1)
        .moveInto(value.fields);
  }
  if (text.starts_with("@")) {
    value.kind = ArgumentText::Raw;
    return parseContents(text, std::nullopt, value.bytes);
  }
  value.kind = ArgumentText::Number;
  if (auto [typeName, number] = text.split(':'); text.contains(':')) {
    value.text = number.trim();
    return parseElementType(typeName).moveInto(value.type);
  }
  return llvm::Error::success();
}

/// The position of the first comma outside brackets, or the text's size.
Expected<size_t> endOfItem(StringRef text) {
  int64_t open = 0;
  for (auto [position, c] : llvm::enumerate(text)) {
    open += (c == '{' || c == '[') - (c == '}' || c == ']');
    if (c == ',' && !open)
      return position;
  }
  if (open)
    return makeError("the brackets of '{0}' do not match", text.take_front(60));
  return text.size();
}

Expected<std::vector<ArgumentText>> parseList(StringRef text, int depth) {
  if (depth > kMaxNesting)
    return makeError("structs nest past the limit of {0} levels", kMaxNesting);
  std::vector<ArgumentText> values;
  while (!(text = text.trim()).empty()) {
    Expected<size_t> end = endOfItem(text);
    if (!end)
      return end.takeError();
    StringRef item = text.take_front(*end).trim();
    text = text.substr(*end + 1);
    ArgumentText &value = values.emplace_back();
    if (size_t sign = item.find('='); sign < item.find_first_of("{[@")) {
      value.name = item.take_front(sign).trim();
      item = item.substr(sign + 1).trim();
    }
    value.spelling = item;
    if (llvm::Error error = parseValue(item, value, depth))
      return depth ? std::move(error)
                   : makeError("argument {0}: {1}", values.size() - 1,
                               llvm::toString(std::move(error)));
  }
  return values;
}

} // namespace

Expected<std::vector<ArgumentText>> ptx::parseArguments(StringRef text) {
  text = text.trim();
  if ((text.starts_with("(") && text.ends_with(")")) ||
      (text.starts_with("[") && text.ends_with("]")))
    text = text.drop_front().drop_back();
  return parseList(text, 0);
}

llvm::Error ptx::attachBuffers(llvm::MutableArrayRef<ArgumentText> arguments,
                               llvm::ArrayRef<StringRef> buffers) {
  for (ArgumentText &argument : arguments) {
    if (llvm::Error error = attachBuffers(argument.fields, buffers))
      return error;
    if (!argument.buffer)
      continue;
    if (*argument.buffer >= buffers.size() || argument.pointerOffsetBytes < 0)
      return makeError("'{0}' points to no given buffer; contents are written "
                       "as ptr:i32[1,2,3] or ptr:i32@FILE",
                       argument.spelling);
    StringRef data = buffers[*argument.buffer];
    if (argument.pointerOffsetBytes + data.size() > kMaxContentBytes)
      return makeError("the contents pass the limit of {0} MiB",
                       kMaxContentBytes >> 20);
    argument.bytes.resize(argument.pointerOffsetBytes);
    llvm::append_range(argument.bytes, data.bytes());
  }
  return llvm::Error::success();
}

Expected<Dim3> ptx::parseShape(StringRef text) {
  std::string lower = text.trim().lower();
  StringRef list = lower;
  list.consume_front("dim3");
  list = list.trim("()[]{} \t");
  list.consume_back(",");
  llvm::SmallVector<StringRef> parts;
  list.split(parts, list.contains(',') ? ',' : list.contains('x') ? 'x' : ' ');
  Dim3 shape;
  bool isValid = parts.size() <= 3;
  for (auto [part, extent] :
       llvm::zip(parts, std::array{&shape.x, &shape.y, &shape.z})) {
    std::optional<__int128> value = parseInteger(part.trim());
    isValid &= value && *value > 0 && *value <= INT32_MAX;
    *extent = value.value_or(1);
  }
  if (!isValid)
    return makeError("'{0}' is not a shape: give one to three extents from 1 "
                     "to {1}, as in 4,2",
                     text, INT32_MAX);
  return shape;
}
