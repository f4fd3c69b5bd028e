//===- PasteTest.cpp - Repairs, pasted back -------------------------------===//

#include "RandomBuffers.h"

#include "tf/Explain/Explain.h"
#include "tf/Layout/Notation.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

#include "gtest/gtest.h"

#include <set>

using namespace tf;
using namespace tf::test;

namespace {

CopyText randomCopy(unsigned seed) {
  std::mt19937 dice(seed);
  auto pick = [&](std::initializer_list<const char *> choices) -> std::string {
    return choices.begin()[dice() % choices.size()];
  };
  auto global = [&] {
    return "global " +
           pick({"(32,64):(4096,1)", "(32,64):(1,512)", "(32,64):(1001,1)",
                 "(32,64):(?{div=2},1)", "3 o (32,64):(64,1)"}) +
           pick({"", "", " align=8"});
  };
  auto shared = [&] {
    return "shared " +
           pick({"(32,64):(64,1)", "(32,64):(1,32)", "(32,64):(72,1)",
                 "(32,(8,8)):(8,(1,256))", "Sw<2,3,3> o (32,64):(64,1)"});
  };
  CopyText text{.dtype = pick({"i8", "bf16", "f32", "f64"})};
  bool isTiled = dice() % 2;
  text.tiler = isTiled ? "16,32" : "";
  std::string split = toString(randomShard(dice, isTiled ? 512 : 2048, 64));
  text.src = dice() % 2 ? global() : shared();
  text.dst = dice() % 2 ? global() : shared();
  if (dice() % 2)
    text.threads = split;
  else
    (dice() % 2 ? text.src : text.dst) = "register " + split;
  text.via = pick({"", "", "ld-st"});
  if (text.dtype == "i8")
    text.width = pick({"", "1"});
  return text;
}

TransferResult explain(const CopyText &text, bool withRepairs) {
  llvm::ExitOnError check(text.src + " to " + text.dst + ": error: ");
  Copy copy = check(readCopy(text));
  Result result = check(explainCopies(copy, defaultTarget()));
  if (withRepairs)
    addRepairs(copy, result);
  return result.transfers.front();
}

TEST(Repairs, GiveTheirPredictedFiguresOncePasted) {
  const llvm::StringMap<std::string CopyText::*> fields = {
      {"src", &CopyText::src},
      {"dst", &CopyText::dst},
      {"threads", &CopyText::threads},
      {"via", &CopyText::via},
      {"width", &CopyText::width}};
  std::set<Repair::Kind> kinds;
  for (unsigned seed = 0; seed < 400; ++seed) {
    CopyText text = randomCopy(seed);
    for (const Repair &repair : explain(text, true).repairs) {
      SCOPED_TRACE(llvm::formatv("seed {0}: {1}", seed, repair.summary).str());
      if (repair.flags.empty()) {
        EXPECT_EQ(repair.kind, Repair::Kind::Route);
        continue;
      }
      kinds.insert(repair.kind);
      CopyText pasted = text;
      for (const auto &[flag, value] : repair.flags)
        pasted.*fields.at(flag) = value;
      TransferResult after = explain(pasted, false);
      EXPECT_EQ(kindOf(after.efficiency), kindOf(repair.after));
      EXPECT_EQ(after.instruction, repair.instruction);
      EXPECT_TRUE(*leadingFigures(after.efficiency) ==
                  *leadingFigures(repair.after));
      EXPECT_TRUE(*judgedFigures(after.efficiency) ==
                  *judgedFigures(repair.after));
    }
  }
  EXPECT_EQ(kinds.size(), 5U);
}

} // namespace
