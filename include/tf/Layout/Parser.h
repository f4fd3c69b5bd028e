//===- Parser.h - A cursor over text that holds layouts -------------------===//
//
// Notation.h's functions are built on this, and so is any larger syntax with
// layouts in it. Beside TileFerry's own forms it reads what CuTe prints:
//
//   entries   _8   ?   ?{i64 div=8}
//   layouts   (8,):(1,)   Layout((8, 64),(64, 1))
//   swizzles  Sw<3,3,3>   Swizzle<3,3,3>   Swizzle(3,3,3)   SW_3_3_3
//
// Words match in any letter case. The first failure is kept: after it nothing
// more matches and results are placeholders, so callers check once, in finish.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LAYOUT_PARSER_H
#define TF_LAYOUT_PARSER_H

#include "tf/Layout/ShardLayout.h"
#include "tf/Layout/Slice.h"

#include "llvm/ADT/Twine.h"

#include <string>

namespace tf {

inline constexpr size_t kMaxNotationBytes = size_t{1} << 16;

class Parser {
public:
  explicit Parser(llvm::StringRef text);

  /// Skips `token` if it is next. Its spaces match any white space, or none.
  /// One that ends in a letter does not match the start of a longer word.
  bool consume(llvm::StringRef token);
  bool peek(llvm::StringRef token);
  void expect(llvm::StringRef token);
  /// Skips the `o` between two composed functions.
  bool consumeCompose() { return consume("o") || consume("∘"); }
  /// Letters, digits, '_' and '.'; empty if none is next.
  llvm::StringRef parseWord();
  /// Skips to just after the next `end`, or else all the text.
  void skipPast(char end) { rest = rest.split(end).second; }
  bool atEnd();

  int64_t parseInteger();
  Entry parseEntry();
  /// Reads `item`s, separated by commas, and then `close`.
  void parseList(llvm::StringRef close, llvm::function_ref<void()> item);
  /// "(16,8)" or "16".
  Shape parseShape();
  /// shape:stride. If `stridesOptional`, a bare shape is column-major.
  Layout parseLayout(bool stridesOptional = false);

  /// Whether the Python DSL's `S<B,M,S>` is next, which does not say whether it
  /// acts on bytes or on elements.
  bool atUnitlessSwizzle() { return peek("S <"); }
  /// Any spelling of a swizzle, if one is next.
  std::optional<Swizzle> parseOptionalSwizzle();
  /// What follows a swizzle: `[offset o] layout`.
  ComposedLayout parseUnderSwizzle(const Swizzle &swizzle,
                                   bool stridesOptional = false);
  ComposedLayout parseComposedLayout(bool stridesOptional = false);
  ShardLayout parseShardLayout();
  /// "(_,(_,1),0)"; Python's None is `_` too.
  Selection parseSelection(int depth = 0);
  /// Skips a `_` that starts no number, or None.
  bool consumeWildcard();

  /// Fails with "expected WHAT at PLACE, found ...".
  void failExpected(const llvm::Twine &what);
  void fail(const llvm::Twine &message);
  bool failed() const { return failure.has_value(); }
  void check(llvm::Error error);
  /// The value, or else a failure and a placeholder.
  template <typename T>
  T check(llvm::Expected<T> value) {
    if (value)
      return std::move(*value);
    check(value.takeError());
    return T();
  }

  /// `value`, if all the text was read without a failure.
  template <typename T>
  llvm::Expected<T> finish(T value) {
    if (!atEnd())
      failExpected("nothing more");
    if (failure)
      return llvm::createStringError(*failure);
    return value;
  }

private:
  void skipSpace();
  bool openTuple(int depth);
  Layout parseTree(int depth, int &leaves);
  Layout withStrides(const Layout &shape, const Layout &strides);
  Swizzle parseSwizzleParameters(llvm::StringRef separator);
  ShardLayout parseMesh();

  llvm::StringRef text, rest;
  std::optional<std::string> failure;
};

} // namespace tf

#endif // TF_LAYOUT_PARSER_H
