//===- ViewsTest.cpp - The text and JSON reports --------------------------===//

#include "Report/Results.h"

#include "tf/Model/RequestMap.h"
#include "tf/Report/Options.h"
#include "tf/Report/Views.h"

#include "llvm/Support/JSON.h"

#include <random>

using namespace tf;
using namespace tf::test;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

namespace {

std::string text(const Result &result, bool pictures = false) {
  return render(printTextReport, result, pictures);
}

/// The value at a dotted path of the JSON report, as compact JSON.
std::string at(const Result &result, llvm::StringRef path) {
  llvm::json::Value root =
      llvm::cantFail(llvm::json::parse(render(printJsonReport, result)));
  const llvm::json::Value *value = &root;
  for (llvm::StringRef key : llvm::split(path, '.')) {
    size_t index;
    value = llvm::to_integer(key, index) ? &(*value->getAsArray())[index]
                                         : value->getAsObject()->get(key);
    if (!value)
      return "(missing)";
  }
  return llvm::formatv("{0}", *value);
}

TEST(JsonReport, HasTheDocumentedPaths) {
  Result result = resultOf({directStore()});
  EXPECT_EQ(at(result, "format_version"), "1");
  EXPECT_EQ(at(result, "target"), R"("sm_90")");
  EXPECT_EQ(at(result, "transfers.0.location"), R"("kernel.mlir:14:7")");
  EXPECT_EQ(at(result, "transfers.0.kind"), R"("exact")");
  EXPECT_EQ(at(result, "transfers.0.width_bytes"), "4");
  EXPECT_THAT(at(result, "transfers.0.limited_by"), HasSubstr("only 2"));
  EXPECT_EQ(at(result, "transfers.0.global_store"),
            R"({"basis":"measured","per_request":{"sectors":8,)"
            R"("utilization":0.5},"total":{"requests":512,"sectors":4096},)"
            R"("width_bytes":4})");
  EXPECT_EQ(at(result, "transfers.0.global_load"), "(missing)");
  EXPECT_EQ(at(result, "totals"),
            R"({"global_load":{"requests":0,"sectors":0},)"
            R"("global_store":{"requests":512,"sectors":4096},"kind":"exact",)"
            R"("shared_load":{"requests":0,"wavefronts":0},)"
            R"("shared_store":{"requests":0,"wavefronts":0}})");
}

TEST(JsonReport, KeepsAnAsyncDestinationApart) {
  Result result = resultOf({coreMatrixLoad()});
  EXPECT_EQ(at(result, "transfers.0.global_load.per_request"),
            R"({"l2_sectors":32,"sectors":32,"utilization":0.5})");
  EXPECT_EQ(at(result, "transfers.0.async_shared_store.basis"),
            R"("measured")");
  EXPECT_EQ(at(result, "transfers.0.contiguous_and_conflict_free"), "false");
  EXPECT_EQ(at(result, "transfers.0.bound_by"), R"(["open_split"])");
  EXPECT_EQ(at(result, "totals.global_load.l2_sectors"), "1024");
  EXPECT_EQ(at(result, "totals.shared_store.wavefronts"), "0");
}

TEST(JsonReport, TotalsHaveTheWeakestKindAndOnlyASureWorstCase) {
  Result result = resultOf({directStore(), transferOf(unknownAlignment()),
                            transferOf(Uncosted{"an atomic"})});
  EXPECT_EQ(at(result, "transfers.1.width_bytes"), "16");
  EXPECT_EQ(at(result, "transfers.1.worst.width_bytes"), "4");
  EXPECT_EQ(at(result, "totals.kind"), R"("bound")");
  EXPECT_EQ(at(result, "totals.global_store.sectors"), "6144");
  EXPECT_EQ(at(result, "totals.worst.global_store.sectors"), "8192");
  EXPECT_EQ(at(result, "totals.uncosted_transfers"), "1");

  result.transfers.push_back(transferOf(openSplit(full())));
  EXPECT_EQ(at(result, "totals.worst"), "(missing)");
  result.transfers.push_back(transferOf(Estimate{full(), "sampled"}));
  EXPECT_EQ(at(result, "totals.kind"), R"("estimate")");
}

TEST(JsonReport, LaunchTotalsNeedEveryTripCount) {
  Result result = resultOf({directStore(), directStore()});
  result.transfers[0].executionsPerLaunch = 4352;
  EXPECT_EQ(at(result, "launch_totals"), "(missing)");
  result.transfers[1].executionsPerLaunch = 0;
  EXPECT_EQ(at(result, "launch_totals.global_store.sectors"), "17825792");
}

TEST(Reports, UsersTextStaysText) {
  Result result = resultOf({transferOf(Exact{full()}, "<b>\"\x1b[2J\n\xff")});
  EXPECT_EQ(at(result, "transfers.0.name"), R"("<b>\"\u001b[2J\n�")");
  EXPECT_THAT(text(result), HasSubstr("<b>\"?[2J �"));
  EXPECT_THAT(render(printHtmlReport, result), HasSubstr("&lt;b&gt;&quot;"));
}

TEST(TextReport, RanksByWasteTimesTrips) {
  Result result = resultOf({transferOf(Exact{full()}, "good"),
                            transferOf(Exact{halfFull()}, "once"),
                            transferOf(Exact{halfFull()}, "looped")});
  result.transfers[2].staticTrips = 80;
  EXPECT_THAT(text(result),
              ContainsRegex("3 transfers, 2 falling short.* 5 MiB .*looped.* "
                            "64 KiB .*once.* 0 B .*good.*#3 .*#2 .*#1 "));
}

TEST(TextReport, NeverShowsABoundAsAchieved) {
  EXPECT_THAT(text(resultOf({transferOf(openSplit(full()))})),
              AllOf(ContainsRegex("at best +<=16 B +<=100%"),
                    HasSubstr("one block, at best:"), Not(HasSubstr("exact"))));
  EXPECT_THAT(text(resultOf({transferOf(unknownAlignment())})),
              AllOf(ContainsRegex("4 B to 16 B +50% to 100%"),
                    HasSubstr("at worst: 4 B a lane"),
                    HasSubstr("the alignment of the base")));
  EXPECT_THAT(text(resultOf({transferOf(Estimate{full(), "sampled"})})),
              AllOf(HasSubstr("~16 B"), HasSubstr("an estimate: sampled")));
}

TEST(TextReport, NeverRoundsToAPerfectFigure) {
  Figures figures = globalStores(rowsOf(16, 32, 0), 100000);
  ++figures[Traffic::GlobalStore]->total.fetchedSectors;
  EXPECT_THAT(text(resultOf({transferOf(Exact{figures})})), HasSubstr("99.9%"));
}

TEST(TextReport, QuotesTheSourceLine) {
  Scratch scratch;
  Result result = resultOf({directStore()});
  result.transfers[0].location = {
      scratch.write("a.mlir", "first\r\n  tf.copy %a\r\nlast"), 2, 3};
  EXPECT_THAT(text(result), HasSubstr("2 | tf.copy %a\n"));
  result.transfers[0].location.line = 9;
  EXPECT_THAT(text(result), Not(HasSubstr(" | ")));
}

TEST(TextReport, DrawsPicturesOnRequest) {
  Result result = resultOf({directStore(), coreMatrixLoad()});
  EXPECT_THAT(text(result), Not(HasSubstr("[0123....]")));
  EXPECT_THAT(text(result, /*pictures=*/true),
              AllOf(HasSubstr("      0011223300112233"),
                    HasSubstr("[0123....] [4567....]"),
                    HasSubstr("[0000....] (....1111)"),
                    HasSubstr("1111............................  conflict")));
}

TEST(Summary, HasTheKindTheFiguresAndTheCause) {
  EXPECT_EQ(summarizeTransfer(directStore(), h100()),
            "exact: 4 B a lane, global store 8 sectors a request, 50% "
            "utilization; limited by: each lane holds only 2 consecutive "
            "elements of a row");
}

TEST(RequestMap, HasARowForEachFetchAndEachWavefront) {
  std::mt19937 random(1);
  auto randomAccess = [&](int widthBytes) {
    LaneAccess access{widthBytes, LaneMask(random())};
    access.active |= random();
    for (int64_t &address : access.address)
      address = random() % 48 * widthBytes;
    return access;
  };
  for (int round = 0; round < 500; ++round) {
    LaneAccess access = randomAccess(1 << round % 5);
    auto operation = SharedOperation(round % 2);
    TransferResult transfer = asyncLoad(rowsOf(16, 8, 128 + round % 9 * 16));
    transfer.samples.push_back(
        {Traffic::GlobalStore, access, countGlobal(h100(), access)});
    transfer.samples.push_back({Traffic::SharedLoad, access,
                                countShared(h100(), access, operation),
                                operation});
    for (const SampleRequest &sample : transfer.samples)
      ASSERT_EQ(std::ssize(mapRequest(h100(), transfer, sample).rows),
                sample.counts.fetchedSectors + sample.counts.wavefronts)
          << "round " << round << ", " << trafficName(sample.traffic).str();
  }
}

} // namespace
