//===- GateTest.cpp - Thresholds, baselines and output files --------------===//

#include "Report/Results.h"

#include "tf/Report/Options.h"
#include "tf/Report/Views.h"

using namespace tf;
using namespace tf::test;
using testing::HasSubstr;
using testing::StartsWith;

namespace {

/// The exit code, then the findings as a tool prints them.
std::string gate(const Result &result, const GateFlags &flags) {
  llvm::Expected<GateOptions> options = parseGateFlags(flags);
  if (!options)
    return llvm::toString(options.takeError());
  ReportOutcome outcome =
      reportResult(result, {.format = ReportFormat::None, .gate = *options});
  std::string text = std::to_string(int(outcome.exitCode));
  llvm::raw_string_ostream os(text);
  printFindings(os << (outcome.findings.empty() ? "" : " "), outcome.findings,
                "tool");
  return text;
}

std::string gate(Efficiency efficiency, const GateFlags &flags) {
  return gate(resultOf({transferOf(std::move(efficiency))}), flags);
}

std::string compare(const Result &now, const Result &before) {
  Scratch scratch;
  return gate(now, {.baseline = scratch.write("baseline.json",
                                              render(printJsonReport, before)),
                    .waive = "all"});
}

Exact conflicts(int ways) { return {sharedStores(rowsOf(4, 1, 4 * ways), 8)}; }

TEST(Gate, NamesThePlaceTheFiguresAndTheCause) {
  EXPECT_EQ(gate(resultOf({directStore()}), {.minUtilization = "75%"}),
            "2 kernel.mlir:14:7: error: the global store's utilization is 50%, "
            "but min-utilization asks for 75%: each lane holds only 2 "
            "consecutive elements of a row\n");
}

TEST(Gate, PassesAFigureThatMeetsItsThreshold) {
  EXPECT_EQ(gate(Exact{halfFull()}, {.minWidth = "4", .minUtilization = ".5"}),
            "0");
  EXPECT_THAT(gate(Exact{halfFull()}, {.minWidth = " 8 b"}), StartsWith("2"));
  EXPECT_EQ(gate(conflicts(2), {.maxConflicts = "2x"}), "0");
  EXPECT_THAT(gate(conflicts(2), {.maxConflicts = "1.99"}),
              HasSubstr("bank conflict factor is 2x"));
}

TEST(Gate, JudgesARunTimeBoundByItsWorstCase) {
  EXPECT_EQ(gate(unknownAlignment(), {.minWidth = "4"}), "0");
  EXPECT_THAT(gate(unknownAlignment(), {.minWidth = "16", .waive = "all"}),
              AllOf(StartsWith("2"), HasSubstr("at worst 4 B")));
}

TEST(Gate, FailsWhatItCannotProveUnlessWaived) {
  TransferResult unpinned = transferOf(Exact{full()});
  unpinned.choiceLeftToUs = true;
  std::pair<std::string, TransferResult> cases[] = {
      {"open-split", transferOf(openSplit(full()))},
      {"estimate", transferOf(Estimate{full(), "sampled"})},
      {"estimate", transferOf(Bound{.best = full(), .runTimeValues = "rows"})},
      {"uncosted", transferOf(Uncosted{"an atomic"})},
      {"choice", unpinned}};
  for (const auto &[waiver, transfer] : cases) {
    Result result = resultOf({transfer});
    EXPECT_EQ(gate(result, {}), "0");
    EXPECT_THAT(gate(result, {.minWidth = "16"}),
                AllOf(StartsWith("3"), HasSubstr("waive=" + waiver)));
    EXPECT_EQ(gate(result, {.minWidth = "16", .waive = waiver}), "0");
  }
  EXPECT_THAT(gate(openSplit(halfFull()), {.minWidth = "16"}),
              AllOf(StartsWith("2"), HasSubstr("at best 4 B")));
}

TEST(Gate, FailsARunThatAnalyzedNoAccess) {
  GateFlags flags{.minWidth = "1", .waive = "all"};
  auto unproven = AllOf(StartsWith("3"), HasSubstr("no access was analyzed"));
  EXPECT_THAT(gate(resultOf({}), flags), unproven);
  EXPECT_THAT(gate(Exact{globalStores(rowsOf(4, 32, 0), 0)}, flags), unproven);
  EXPECT_THAT(gate(Estimate{{}, "not counted"}, flags), unproven);
}

TEST(Gate, JudgesUtilizationByWhatTheBytesAllow) {
  GateFlags flags{.minWidth = "16", .minUtilization = "1"};
  EXPECT_EQ(gate(Exact{globalStores(rowsOf(4, 1, 0), 8)}, flags), "0");
  LaneAccess twoApart = rowsOf(4, 1, 64);
  twoApart.active = 3;
  EXPECT_THAT(gate(Exact{globalStores(twoApart, 8)}, flags),
              AllOf(HasSubstr("the width is 4 B"),
                    HasSubstr("12.5% (50% of what its bytes allow)")));
}

TEST(Gate, RefusesFlagsThatMeanNothing) {
  Exact good{full()};
  EXPECT_THAT(gate(good, {.minUtilization = "75"}), HasSubstr("from 0 to 1"));
  EXPECT_THAT(gate(good, {.minUtilization = "nan"}), HasSubstr("not 'nan'"));
  EXPECT_THAT(gate(good, {.minWidth = "-4"}), HasSubstr("not '-4'"));
  EXPECT_THAT(gate(good, {.maxConflicts = "0"}), HasSubstr("1 (no conflict)"));
  EXPECT_THAT(gate(good, {.waive = "choice, bound"}), HasSubstr("'bound'"));
  EXPECT_THAT(gate(good, {.baseline = ""}), HasSubstr("baseline is empty"));
}

TEST(Baseline, PassesItselfAndAnImprovement) {
  Result result =
      resultOf({directStore(), coreMatrixLoad(), transferOf(unknownAlignment()),
                transferOf(conflicts(4)), transferOf(Uncosted{})});
  EXPECT_EQ(compare(result, result), "0");
  EXPECT_EQ(
      compare(resultOf({transferOf(Exact{full()})}), resultOf({directStore()})),
      "0");
}

TEST(Baseline, CatchesEachKindOfRegression) {
  auto change = [](Efficiency before, Efficiency now) {
    return compare(resultOf({transferOf(std::move(now))}),
                   resultOf({transferOf(std::move(before))}));
  };
  EXPECT_THAT(change(Exact{full()}, unknownAlignment()),
              AllOf(HasSubstr("at worst 4 B, but the baseline has 16 B"),
                    HasSubstr("at worst 50%, but the baseline has 100%")));
  EXPECT_THAT(change(conflicts(2), conflicts(4)), HasSubstr("is 4x"));
  EXPECT_THAT(change(Exact{halfFull()}, conflicts(2)), HasSubstr("is 2x"));
  EXPECT_THAT(
      change(Exact{full()}, Exact{globalStores(rowsOf(16, 32, 0), 256)}),
      HasSubstr("4,096 sectors, but the baseline has 2,048"));
  Figures yes = full(), no = full();
  yes.contiguousAndConflictFree = true;
  no.contiguousAndConflictFree = false;
  EXPECT_THAT(change(Exact{yes}, Exact{no}), HasSubstr("no longer is"));
}

TEST(Baseline, MatchesByNameAndNotByLineOrOrder) {
  TransferResult good = transferOf(Exact{full()}, "a");
  TransferResult bad = transferOf(Exact{halfFull()}, "b");
  Result before = resultOf({good, bad});
  good.location.line = 90;
  EXPECT_EQ(compare(resultOf({bad, good}), before), "0");
  std::swap(good.name, bad.name);
  EXPECT_THAT(compare(resultOf({good, bad}), before), HasSubstr("error: a: "));
}

TEST(Baseline, ANewTransferMustWasteNothing) {
  TransferResult good = transferOf(Exact{full()});
  EXPECT_EQ(compare(resultOf({good, directStore()}), resultOf({directStore()})),
            "0");
  EXPECT_THAT(compare(resultOf({directStore(), good}), resultOf({good})),
              HasSubstr("no figures in the baseline"));
}

TEST(Baseline, HoldsAnotherTileToTheTrafficOfTheLaunch) {
  TransferResult small = transferOf(Exact{full()});
  TransferResult large =
      transferOf(Exact{globalStores(rowsOf(16, 32, 0), 256)});
  large.description = "256x256 bf16, register to global";
  Scratch scratch;
  auto grow = [&] {
    return gate(resultOf({large}),
                {.baseline = scratch.write(
                     "b", render(printJsonReport, resultOf({small})))});
  };
  EXPECT_THAT(grow(), AllOf(StartsWith("3"), HasSubstr("for another tile")));
  small.executionsPerLaunch = 8;
  large.executionsPerLaunch = 4;
  EXPECT_EQ(grow(), "0");
  large.executionsPerLaunch = 5;
  EXPECT_THAT(grow(), AllOf(StartsWith("2"), HasSubstr("for the launch")));
}

TEST(Baseline, LetsTwoRowsOfALaunchBecomeOne) {
  TransferResult narrow =
      transferOf(Exact{globalStores(rowsOf(8, 32, 0), 128)});
  Result before = resultOf({narrow, narrow});
  Result now = resultOf({transferOf(Exact{full()})});
  before.scope = now.scope = Result::Scope::WholeLaunch;
  EXPECT_EQ(compare(now, before), "0");
  before.transfers.pop_back();
  EXPECT_THAT(compare(now, before), HasSubstr("but the baseline has 1,024"));
}

TEST(Baseline, ReadsAFileAsAnEditorSavesIt) {
  Scratch scratch;
  Result result = resultOf({directStore()});
  std::string saved = "\xEF\xBB\xBF";
  for (char c : render(printJsonReport, result))
    saved += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(gate(result, {.baseline = scratch.write("b", saved)}), "0");
}

TEST(Baseline, ABadOneIsBadInput) {
  std::string head = R"({"format_version":1,"scope":"block","target":)";
  std::pair<std::string, const char *> cases[] = {
      {"", "not JSON"},
      {std::string(100000, '['), "nests deeper"},
      {"{}", "format_version"},
      {R"({"format_version":7})", "version 7"},
      {R"({"format_version":1,"model_version":9})", "model version 9"},
      {head + R"("sm_80","transfers":[]})", "for sm_80"},
      {head + R"("sm_90","transfers":[{"kind":"exact","width_bytes":4,)"
              R"("global_load":{}}]})",
       "transfers[0].global_load.total"}};
  Scratch scratch;
  for (const auto &[contents, message] : cases)
    EXPECT_THAT(gate(Exact{full()}, {.baseline = scratch.write("b", contents)}),
                AllOf(StartsWith("1 tool: error: "), HasSubstr(message)));
  EXPECT_THAT(gate(Exact{full()}, {.baseline = scratch.path("none")}),
              HasSubstr("No such file"));
}

TEST(OutputFile, ReplacesTheBaselineOnlyOnAPass) {
  Scratch scratch;
  Result half = resultOf({directStore()});
  Result whole = resultOf({transferOf(Exact{full()})});
  std::string path = scratch.write("b", render(printJsonReport, half));
  ReportOptions options{
      ReportFormat::Json, path, false, {.baselineFile = path}};
  EXPECT_EQ(reportResult(whole, options).exitCode, ExitCode::Success);
  EXPECT_EQ(reportResult(half, options).exitCode, ExitCode::Regression);
  EXPECT_EQ(scratch.read("b"), render(printJsonReport, whole));
}

TEST(OutputFile, FollowsALinkAndHasNoColor) {
  Scratch scratch;
  Result result = resultOf({directStore()});
  ASSERT_FALSE(llvm::sys::fs::create_link(scratch.write("real", "old"),
                                          scratch.path("link")));
  reportResult(result, {.outputFile = scratch.path("link")});
  EXPECT_THAT(scratch.read("real"), StartsWith("sm_90: 1 transfer"));
}

TEST(OutputFile, OneThatCannotBeWrittenIsBadInput) {
  Scratch scratch;
  for (const std::string &path : {scratch.path("no/file"), scratch.path("")}) {
    ReportOutcome outcome = reportResult(resultOf({}), {.outputFile = path});
    ASSERT_EQ(outcome.exitCode, ExitCode::BadInput);
    EXPECT_THAT(outcome.findings[0].message, StartsWith("cannot write"));
  }
}

} // namespace
