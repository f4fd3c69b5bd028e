//===- Notation.h - Layouts as text ---------------------------------------===//
//
//   layout    (8,(4,2)):(?{div=8},(1,4))
//   composed  Sw<3,3,3> o (8,64):(64,1)      Xor<1,2,5> o 4+?{div=8} o 8:1
//   shard     (32,4):(4,1)                   (32,4):(4,1) tiler (16,8)
//             (32,4):(4,1) tiler (128) view ((3,100)):((100,1))
//             mesh(lane=32,warp=8) (4,32,8) [split(1),broadcast]
//
// What is printed parses back to an equal value. A swizzle here always acts on
// element offsets. CuTe's and pycute's own spellings are read too (Parser.h),
// and what is parsed passes Layout::verify or ComposedLayout::verify.
//
//===----------------------------------------------------------------------===//

#ifndef TF_LAYOUT_NOTATION_H
#define TF_LAYOUT_NOTATION_H

#include "tf/Layout/ShardLayout.h"

#include <string>

namespace tf {

llvm::Expected<Layout> parseLayout(llvm::StringRef text);
llvm::Expected<ComposedLayout> parseComposedLayout(llvm::StringRef text);
llvm::Expected<ShardLayout> parseShardLayout(llvm::StringRef text);

std::string toString(Entry entry);
std::string toString(const Layout &layout);
std::string toString(const Swizzle &swizzle);
std::string toString(const ComposedLayout &layout);
std::string toString(const ShardLayout &shard);
/// "(3,17)".
std::string tupleToString(llvm::ArrayRef<int64_t> values);
/// "128x64".
std::string shapeToString(llvm::ArrayRef<int64_t> shape);

} // namespace tf

#endif // TF_LAYOUT_NOTATION_H
