//===- TritonCache.cpp - The kernels that Triton has compiled -------------===//

#include "TritonCache.h"

#include "tf/Support/Error.h"
#include "tf/Support/FileGuard.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace tf;
using namespace tf::ptx;
using llvm::StringRef;
namespace path = llvm::sys::path;

/// Inductor keeps variants in CACHE/triton/DEVICE/HASH.
constexpr int kMaxFolderDepth = 3;

static std::string readBeside(StringRef ptxPath, StringRef extension) {
  llvm::SmallString<128> other = ptxPath;
  path::replace_extension(other, extension);
  auto file = llvm::MemoryBuffer::getFile(other);
  if (!file)
    return "";
  recordInput(other);
  return (*file)->getBuffer().str();
}

/// From `tt.func public @k(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}
/// loc("x"(#loc)), ...`.
static std::vector<SourceParameter> readSignature(StringRef ir) {
  llvm::SmallVector<StringRef> declarations;
  ir.split("tt.func public").second.split('\n').first.split(declarations, '%');
  std::vector<SourceParameter> parameters;
  for (StringRef declaration : llvm::drop_begin(declarations)) {
    auto [name, rest] = declaration.split(':');
    SourceParameter parameter{name.trim().str(),
                              rest.ltrim().starts_with("!tt.ptr")};
    rest.split("tt.divisibility = ")
        .second.consumeInteger(10, parameter.divisor);
    // A tensor descriptor's extents and strides have dots in their names.
    if (!name.contains('.'))
      parameter.integerBits = rest.ltrim().starts_with("i32")   ? 32
                              : rest.ltrim().starts_with("i64") ? 64
                                                                : 0;
    parameters.push_back(parameter);
  }
  return parameters;
}

std::string TritonVariant::describe() const {
  return llvm::formatv("{0}, variant {1}: {2} warps, {3} stages, {4} B shared",
                       name, StringRef(folder).take_front(12), warps, stages,
                       sharedBytes);
}

std::optional<TritonVariant> ptx::readTritonVariant(StringRef ptxPath) {
  // The parser recurses, and Triton's own files have few brackets.
  std::string text = readBeside(ptxPath, "json");
  if (llvm::count(text, '[') + llvm::count(text, '{') > 8 * kMaxNesting)
    return std::nullopt;
  std::optional<llvm::json::Value> json =
      llvm::expectedToOptional(llvm::json::parse(text));
  const llvm::json::Object *metadata = json ? json->getAsObject() : nullptr;
  if (!metadata || !metadata->getInteger("num_warps"))
    return std::nullopt;
  llvm::SmallString<128> absolute = ptxPath;
  if (!llvm::sys::fs::make_absolute(absolute))
    path::remove_dots(absolute, /*remove_dot_dot=*/true);
  recordInput(ptxPath);
  std::string ir = readBeside(ptxPath, "ttir");
  return TritonVariant{
      ptxPath.str(),
      metadata->getString("name").value_or(path::stem(ptxPath)).str(),
      path::filename(path::parent_path(absolute)).str(),
      metadata->getString("hash").value_or("").str(),
      *metadata->getInteger("num_warps"),
      metadata->getInteger("num_stages").value_or(1),
      std::clamp<int64_t>(metadata->getInteger("num_ctas").value_or(1), 1,
                          INT16_MAX),
      metadata->getInteger("shared").value_or(0),
      readSignature(ir.empty() ? readBeside(ptxPath, "ttgir") : ir)};
}

llvm::Expected<std::vector<TritonVariant>>
ptx::findTritonVariants(StringRef folder) {
  std::vector<TritonVariant> variants;
  std::error_code failure;
  for (llvm::sys::fs::recursive_directory_iterator entry(folder, failure), end;
       entry != end && !failure; entry.increment(failure)) {
    if (entry.level() == kMaxFolderDepth)
      entry.no_push();
    if (path::extension(entry->path()) == ".ptx")
      if (std::optional<TritonVariant> variant =
              readTritonVariant(entry->path()))
        variants.push_back(std::move(*variant));
  }
  if (failure)
    return makeError("cannot read {0}: {1}", folder, failure.message());
  if (variants.empty())
    return makeError("{0} holds no kernel compiled by Triton: no NAME.ptx "
                     "beside a NAME.json",
                     folder);
  llvm::sort(variants, [](const TritonVariant &a, const TritonVariant &b) {
    return std::tie(a.name, a.ptxPath) < std::tie(b.name, b.ptxPath);
  });
  return variants;
}

std::string ptx::listVariants(llvm::ArrayRef<TritonVariant> variants) {
  std::string list;
  for (const TritonVariant &variant : variants) {
    list += "\n  " + variant.describe() + "\n   ";
    for (const SourceParameter &parameter : variant.parameters)
      list += " " + parameter.name +
              (parameter.divisor > 1 ? "%" + std::to_string(parameter.divisor)
                                     : "");
  }
  return list;
}
