//===- ElementType.cpp - Element types by their usual names ---------------===//

#include "tf/Explain/ElementType.h"

#include "tf/Support/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tf {
namespace {

struct KnownType {
  ElementType type;
  /// Other spellings, as `normalize` leaves them.
  StringRef aliases;
};

constexpr KnownType kKnownTypes[] = {
    {{"f64", 64, "f64"}, "fp64 float64 double"},
    {{"f32", 32, "f32"}, "fp32 float32 float tf32 tfloat32"},
    {{"f16", 16, "f16"}, "fp16 float16 half"},
    {{"bf16", 16, "bf16"}, "bfloat16"},
    {{"f8e4m3", 8, "f8E4M3FN"},
     "e4m3 f8e4m3fn fp8e4m3 fp8e4m3fn float8e4m3 float8e4m3fn floate4m3 "
     "fp8e4nv float8e4nv"},
    {{"f8e5m2", 8, "f8E5M2"},
     "e5m2 fp8e5m2 float8e5m2 floate5m2 fp8e5 float8e5"},
    {{"f4e2m1", 4, "f4E2M1FN"},
     "e2m1 fp4 f4e2m1fn fp4e2m1 float4e2m1 float4e2m1fn floate2m1"},
    {{"i64", 64, "i64"}, "s64 si64 int64"},
    {{"i32", 32, "i32"}, "s32 si32 int32 int"},
    {{"i16", 16, "i16"}, "s16 si16 int16 short"},
    {{"i8", 8, "i8"}, "s8 si8 int8"},
    {{"i4", 4, "i4"}, "s4 si4 int4 int4b"},
    {{"u64", 64, "ui64"}, "ui64 uint64 b64"},
    {{"u32", 32, "ui32"}, "ui32 uint32 b32 unsigned"},
    {{"u16", 16, "ui16"}, "ui16 uint16 b16"},
    {{"u8", 8, "ui8"}, "ui8 uint8 b8"},
    {{"u4", 4, "ui4"}, "ui4 uint4 uint4b"},
    {kBoolType, "boolean"}};

constexpr ElementType kSizedTypes[] = {{"4-bit", 4, "i4"},
                                       {"8-bit", 8, "i8"},
                                       {"16-bit", 16, "i16"},
                                       {"32-bit", 32, "i32"},
                                       {"64-bit", 64, "i64"}};

} // namespace

/// Drops the case, a namespace, CUDA's prefix, C's suffix and underscores.
static std::string normalize(StringRef spelling) {
  std::string lower = spelling.trim().lower();
  StringRef name = StringRef(lower).substr(lower.find_last_of(".:") + 1);
  name = name.ltrim('_');
  name.consume_front("nv_");
  name.consume_back("_t");
  std::string result = name.str();
  erase(result, '_');
  return result;
}

Expected<ElementType> parseElementType(StringRef spelling) {
  std::string name = normalize(spelling);
  for (const auto &[type, aliases] : kKnownTypes)
    if (name == type.name || is_contained(split(aliases, ' '), name))
      return type;
  auto names = map_range(
      kKnownTypes, [](const KnownType &known) { return known.type.name; });
  return makeError("unknown element type '{0}'; the types are {1}",
                   spelling.take_front(40), join(names, ", "));
}

Expected<ElementType> elementTypeOfSize(int64_t bits) {
  for (const ElementType &type : kSizedTypes)
    if (type.bits == bits)
      return type;
  return makeError("elements have 4, 8, 16, 32 or 64 bits, not {0}", bits);
}

} // namespace tf
