//===- ArgumentText.h - A kernel's arguments, as typed --------------------===//

#ifndef TF_LIB_PTX_LAUNCH_ARGUMENTTEXT_H
#define TF_LIB_PTX_LAUNCH_ARGUMENTTEXT_H

#include "tf/PTX/Module.h"

namespace tf::ptx {

/// Of one buffer's contents, and of the file that they come from.
inline constexpr size_t kMaxContentBytes = size_t{256} << 20;

/// An argument, or a field of one.
struct ArgumentText {
  enum Kind : uint8_t { Unknown, Number, Pointer, Struct, Raw };
  Kind kind = Unknown;
  /// From `name=`; in a struct it is the field's offset.
  llvm::StringRef name;
  /// All of the value, or of a number the digits.
  llvm::StringRef text;
  /// The value as it was typed, with its type.
  llvm::StringRef spelling;
  /// Of a number, if it was given.
  std::optional<Type> type;
  int64_t pointerOffsetBytes = 0;
  /// What a pointer points to, or raw bytes.
  std::vector<uint8_t> bytes;
  /// Which of the caller's buffers a pointer points to; see attachBuffers.
  std::optional<size_t> buffer;
  std::vector<ArgumentText> fields;
};

/// Reads any files that the text names. The result points into the text.
llvm::Expected<std::vector<ArgumentText>> parseArguments(llvm::StringRef text);

/// Gives each pointer that names one of `buffers` its bytes.
llvm::Error attachBuffers(llvm::MutableArrayRef<ArgumentText> arguments,
                          llvm::ArrayRef<llvm::StringRef> buffers);

bool isNull(llvm::StringRef number);
bool isBoolean(llvm::StringRef number);
bool isRealNumber(llvm::StringRef number);

/// A number's bits in a type. Untyped bits take an integer or a float.
llvm::Expected<uint64_t> encodeNumber(llvm::StringRef number, Type type);

} // namespace tf::ptx

#endif // TF_LIB_PTX_LAUNCH_ARGUMENTTEXT_H
