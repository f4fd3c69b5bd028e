//===- Annotations.cpp - Excuses, by a comment or by name -----------------===//

#include "Annotations.h"

#include "Format.h"
#include "SourceLines.h"

#include "tf/Support/Error.h"

#include "llvm/ADT/StringExtras.h"

using namespace tf;
using namespace tf::report;
using llvm::formatv;
using llvm::StringRef;

namespace {

constexpr size_t kMaxReasonBytes = 200;

/// `// tileferry: excuse(NAME, ...) REASON`. Both parts may be left out.
struct Comment {
  /// With none, it excuses every access of its line.
  llvm::SmallVector<StringRef> names;
  StringRef reason;
  /// No code precedes it, so it speaks of the next line.
  bool standsAlone = false;
};

std::optional<Comment> parseComment(StringRef line) {
  constexpr StringRef kMarker = "tileferry:";
  size_t at = line.find_insensitive(kMarker);
  if (at == StringRef::npos)
    return std::nullopt;
  StringRef before = line.take_front(at).trim();
  StringRef rest = line.drop_front(at + kMarker.size()).trim();
  bool opensComment =
      before.ends_with("//") || before.ends_with("/*") || before.ends_with("#");
  if (!opensComment || !rest.consume_front_insensitive("excuse") ||
      (!rest.empty() && llvm::isAlnum(rest.front())))
    return std::nullopt;
  Comment comment{.standsAlone = before.ltrim("/*#").empty()};
  if (rest.consume_front("(")) {
    auto [names, after] = rest.split(')');
    for (StringRef name : llvm::split(names, ','))
      comment.names.push_back(name.trim());
    rest = after;
  }
  comment.reason = rest.split("*/")
                       .first.ltrim(" \t:,-")
                       .take_front(kMaxReasonBytes)
                       .rtrim();
  return comment;
}

/// The transfer's place, and then those of its callers.
auto framesOf(const TransferResult &transfer) {
  return llvm::concat<const SourceLocation>(llvm::ArrayRef(transfer.location),
                                            transfer.callStack);
}

bool usesBuffer(const TransferResult &transfer, StringRef name) {
  return !name.empty() &&
         (transfer.sourceBuffer == name || transfer.destinationBuffer == name);
}

/// Whether `place`, as FILE:LINE with any of the file's folders left out, is a
/// frame of the transfer.
bool standsAt(const TransferResult &transfer, StringRef place) {
  return llvm::any_of(framesOf(transfer), [&](const SourceLocation &frame) {
    std::string own = formatv("/{0}:{1}", frame.file, frame.line);
    return StringRef(own).ends_with(("/" + place).str());
  });
}

std::string findExcusingComment(const TransferResult &transfer,
                                SourceLines &sources) {
  auto isNamed = [&](StringRef name) {
    return usesBuffer(transfer, name) ||
           (!name.empty() && transfer.name == name);
  };
  for (const SourceLocation &frame : framesOf(transfer)) {
    for (int line : {frame.line, frame.line - 1}) {
      std::optional<Comment> comment =
          parseComment(sources.wholeLine(frame.file, line));
      if (!comment || (line != frame.line && !comment->standsAlone) ||
          (!comment->names.empty() && llvm::none_of(comment->names, isNamed)))
        continue;
      return formatv("by the comment at {0}:{1}{2}{3}", frame.file, line,
                     comment->reason.empty() ? "" : ": ", comment->reason);
    }
  }
  return "";
}

bool isAnalyzed(const TransferResult &transfer) {
  const Figures *figures = judgedFigures(transfer.efficiency);
  return figures && (transfer.exchange ||
                     llvm::any_of(figures->sides, [](const auto &side) {
                       return side && side->total.requests;
                     }));
}

} // namespace

bool report::analyzedAnyAccess(const Result &result) {
  return llvm::any_of(result.transfers, isAnalyzed);
}

Annotations report::annotate(const Result &result) {
  Annotations annotations{.notes = result.notes};
  SourceLines sources;
  for (const TransferResult &transfer : result.transfers)
    annotations.excuses.push_back(findExcusingComment(transfer, sources));
  if (!analyzedAnyAccess(result))
    annotations.notes.emplace_back(
        "no access was analyzed, so this report proves nothing");
  return annotations;
}

llvm::Error report::excuseByName(const Result &result,
                                 llvm::ArrayRef<std::string> names,
                                 Annotations &annotations) {
  for (const std::string &name : names) {
    // A transfer's own name goes before a buffer that is called the same.
    bool namesTransfer =
        llvm::any_of(result.transfers, [&](const TransferResult &transfer) {
          return transfer.name == name;
        });
    bool fitsAny = false;
    for (auto [transfer, excuse] :
         llvm::zip_equal(result.transfers, annotations.excuses)) {
      if (namesTransfer
              ? transfer.name != name
              : !usesBuffer(transfer, name) && !standsAt(transfer, name))
        continue;
      fitsAny = true;
      if (excuse.empty())
        excuse = "by excuse=" + name;
    }
    if (!fitsAny)
      return makeError("cannot excuse '{0}': no transfer has that name, "
                       "buffer or FILE:LINE",
                       name);
  }
  return llvm::Error::success();
}
