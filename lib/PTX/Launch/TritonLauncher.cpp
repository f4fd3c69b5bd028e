//===- TritonLauncher.cpp - Which variant Triton would launch -------------===//
//
// Triton's launcher compiles a variant for each way in which the arguments are
// special: an integer that is 1 and a pointer that is None are compiled in, a
// multiple of 16 is marked, and an integer has 32 bits if it fits.
//
//===----------------------------------------------------------------------===//

#include "TritonCache.h"

#include "tf/Support/Error.h"
#include "llvm/ADT/StringExtras.h"

using namespace tf;
using namespace tf::ptx;
using llvm::ArrayRef;
using llvm::Expected;
using llvm::formatv;
using llvm::StringRef;

namespace {

constexpr int64_t kSpecializedDivisor = 16;

using Arguments = llvm::MutableArrayRef<ArgumentText>;

/// A variant that takes the arguments.
struct Fit {
  const TritonVariant *variant;
  std::string arguments;
  /// How Triton would specialize beyond the variant.
  std::vector<std::string> differences;
  /// Integers of 64 bits that would fit in 32; an annotation may ask for that.
  int wideIntegers = 0;

  auto distance() const { return std::pair(differences.size(), wideIntegers); }
};

std::optional<int64_t> integerOf(const ArgumentText &argument) {
  if (argument.kind != ArgumentText::Number)
    return std::nullopt;
  return llvm::expectedToOptional(
      encodeNumber(argument.text, {Type::Signed, 64}));
}

bool isCompiledIn(const SourceParameter &parameter,
                  const ArgumentText &argument) {
  return parameter.isPointer
             ? isNull(argument.text)
             : parameter.integerBits && integerOf(argument) == 1;
}

/// Fails if the variant refuses the arguments.
Expected<Fit> fit(const TritonVariant &variant, Arguments arguments) {
  Expected<MatchedArguments> matched =
      matchBySignature(variant.parameters, arguments);
  if (!matched)
    return matched.takeError();
  Fit result{&variant};
  for (auto [parameter, argument] : llvm::zip(variant.parameters, *matched)) {
    std::optional<int64_t> integer = integerOf(*argument);
    bool isWide = integer && !llvm::isInt<32>(*integer);
    if (parameter.integerBits == 32 && isWide && !llvm::isUInt<32>(*integer))
      return makeError("{0}={1} does not fit in 32 bits", parameter.name,
                       argument->text);
    result.wideIntegers += parameter.integerBits == 64 && integer && !isWide;
    if (isCompiledIn(parameter, *argument) ||
        (parameter.integerBits == 32 && isWide))
      result.differences.push_back(
          formatv("{0} is {1}", parameter.name, argument->text));
    else if ((parameter.isPointer || parameter.integerBits) &&
             parameter.divisor == 1 &&
             isMultipleOf(*argument, kSpecializedDivisor))
      result.differences.push_back(formatv(
          "{0} is a multiple of {1}", parameter.name, kSpecializedDivisor));
  }
  for (const ArgumentText &argument : arguments)
    result.arguments +=
        formatv("{0}{1}{2},", argument.name, argument.name.empty() ? "" : "=",
                argument.spelling);
  return result;
}

/// The arguments by name, less those that `variant` has compiled in. Nothing
/// unless `general`, another variant of the kernel, says what each of them is.
std::optional<std::vector<ArgumentText>>
withoutCompiledIn(const TritonVariant &variant, const TritonVariant &general,
                  ArrayRef<ArgumentText> arguments) {
  std::vector<ArgumentText> kept;
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    auto parameter = std::ranges::find(general.parameters, argument.name,
                                       &SourceParameter::name);
    if (argument.name.empty() && position < general.parameters.size())
      parameter = general.parameters.begin() + position;
    if (parameter == general.parameters.end()) {
      // The scratch pointers may be left out.
      if (!argument.name.empty())
        kept.push_back(argument);
      continue;
    }
    if (std::ranges::count(variant.parameters, parameter->name,
                           &SourceParameter::name))
      kept.emplace_back(argument).name = parameter->name;
    else if (!isCompiledIn(*parameter, argument))
      return std::nullopt;
  }
  return kept;
}

Expected<Fit> fitWithSiblings(const TritonVariant &variant,
                              ArrayRef<TritonVariant> all,
                              Arguments arguments) {
  Expected<Fit> direct = fit(variant, arguments);
  if (direct)
    return direct;
  std::vector<ArgumentText> named = arguments.vec();
  for (const TritonVariant &general : all) {
    if (general.name != variant.name)
      continue;
    // Positions count in the whole signature. Names need no such care, so each
    // sibling may account for some of them.
    bool isPositional = llvm::any_of(
        named, [](const ArgumentText &each) { return each.name.empty(); });
    if (isPositional && general.parameters.size() != arguments.size())
      continue;
    if (auto kept = withoutCompiledIn(variant, general, named))
      named = std::move(*kept);
  }
  std::optional<Fit> reduced = llvm::expectedToOptional(fit(variant, named));
  if (!reduced)
    return direct;
  llvm::consumeError(direct.takeError());
  return *reduced;
}

} // namespace

Expected<TritonChoice>
ptx::chooseTritonVariant(StringRef folder, ArrayRef<TritonVariant> candidates,
                         ArrayRef<TritonVariant> all, StringRef text) {
  Expected<std::vector<ArgumentText>> arguments = parseArguments(text);
  if (!arguments)
    return arguments.takeError();
  std::vector<Fit> fits;
  std::string refusals;
  for (const TritonVariant &variant : candidates) {
    if (Expected<Fit> found = fitWithSiblings(variant, all, *arguments))
      fits.push_back(std::move(*found));
    else
      refusals +=
          listVariants(variant) + "\n    " + llvm::toString(found.takeError());
  }
  if (fits.empty())
    return makeError("no variant in {0} takes these arguments:{1}", folder,
                     refusals);
  const Fit &best = *std::ranges::min_element(fits, {}, &Fit::distance);
  std::vector<TritonVariant> tied;
  for (const Fit &each : fits)
    if (each.distance() == best.distance() ||
        each.variant->name != best.variant->name)
      tied.push_back(*each.variant);
  if (tied.size() > 1)
    return makeError("several variants in {0} take these arguments; pick one "
                     "with --kernel or --variant:{1}",
                     folder, listVariants(tied));
  TritonChoice choice{best.variant->ptxPath, best.arguments};
  if (!best.differences.empty())
    choice.doubt = formatv(
        "as {0}, Triton would compile a variant that the cache lacks, unless "
        "told not to specialize (--variant takes this one as it is)",
        llvm::join(best.differences, " and "));
  return choice;
}
