//===- ProxyFenceTest.cpp - Ordinary accesses beside bulk copies ----------===//

#include "Kernels.h"

#include "llvm/ADT/StringExtras.h"

using namespace tf::ptx;
using namespace tf::ptx::test;

namespace {

using Text = const std::string;

/// Thread 0 makes the bulk copies, and thread 32 the ordinary accesses.
Text kStart = R"(setp.eq.u32 %p1, %t, 0; setp.eq.u32 %p2, %t, 32;
  @%p1 mbarrier.init.shared.b64 [tile+64], 1;
  @%p1 st.shared.v4.u32 [tile], {1, 2, 3, 4}; fence.proxy.async; bar.sync 0;)";
Text kBulkLoad = R"(@%p1 mbarrier.arrive.expect_tx.shared.b64 _, [tile+64], 16;
  @%p1 cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [tile], [%out], 16, [tile+64];)";
Text kLoadDone =
    "AGAIN: mbarrier.try_wait.parity.shared.b64 %p3, [tile+64], 0; "
    "@!%p3 bra AGAIN;";
Text kBulkStore =
    "@%p1 cp.async.bulk.global.shared::cta.bulk_group [%out], [tile], 16;"
    "cp.async.bulk.commit_group;";
Text kSourceFree = "cp.async.bulk.wait_group.read 0;",
     kStoreDone = "cp.async.bulk.wait_group 0;", kBarrier = "bar.sync 0;";
Text kReadShared = "@%p2 ld.shared.u32 %r1, [tile+4];",
     kWriteShared = "@%p2 st.shared.u32 [tile+4], 9;",
     kReadGlobal = "@%p2 ld.global.u32 %r1, [%out+4];",
     kWriteGlobal = "@%p2 st.global.u32 [%out+4], 9;",
     kCopyIn = "@%p2 cp.async.cg.shared.global [tile], [%in], 16;",
     kCopyDone = "cp.async.wait_all;";

class ProxyFences : public CheckedRun {
protected:
  std::optional<Fault> faultOf(const std::string &body) {
    run(kStart + body, 64);
    return fault;
  }
};

TEST_F(ProxyFences, StandBetweenAnAccessAndABulkCopyOfItsBytes) {
  Text load = kBulkLoad + kLoadDone, store = kBulkStore + kStoreDone;
  struct Case {
    std::string access, copy;
    bool isShared;
  };
  for (const auto &[access, copy, isShared] :
       {Case{kReadShared, load, true},
        {kWriteShared, load, true},
        {kCopyIn + kCopyDone, load, true},
        {kWriteShared, store, true},
        {kCopyIn + kCopyDone, store, true},
        {kWriteGlobal, load, false},
        {kReadGlobal, store, false},
        {kWriteGlobal, store, false}}) {
    SCOPED_TRACE(access + copy);
    std::string right = "fence.proxy.async.shared::cta;",
                wrong = "fence.proxy.async.global;";
    if (!isShared)
      std::swap(right, wrong);
    auto faultAt = [&](llvm::ArrayRef<std::string> parts) {
      return faultOf(llvm::join(parts, ""));
    };
    EXPECT_EQ(faultAt({access, right, kBarrier, copy}), std::nullopt);
    EXPECT_EQ(faultAt({access, kBarrier, "@%p1 fence.proxy.async;", copy}),
              std::nullopt);
    EXPECT_EQ(faultAt({access, kBarrier, copy}), Fault::MissingProxyFence);
    EXPECT_EQ(faultAt({access, wrong, kBarrier, copy}),
              Fault::MissingProxyFence);
    EXPECT_EQ(faultAt({right, access, kBarrier, copy}),
              Fault::MissingProxyFence);
    EXPECT_EQ(faultAt({access, "@%p1 ", right, kBarrier, copy}),
              Fault::MissingProxyFence);
  }
}

TEST_F(ProxyFences, ABulkReadHidesNoEarlierRead) {
  EXPECT_EQ(faultOf(kReadShared + kBarrier + kBulkStore + kStoreDone +
                    kBulkLoad + kLoadDone),
            Fault::MissingProxyFence);
}

TEST_F(ProxyFences, NoneIsNeededAfterABulkCopyOrBetweenReads) {
  EXPECT_EQ(faultOf(kBulkLoad + kLoadDone + kWriteShared + kWriteGlobal),
            std::nullopt);
  EXPECT_EQ(faultOf(kBulkStore + kStoreDone + kBulkLoad + kLoadDone),
            std::nullopt);
  EXPECT_EQ(faultOf(kReadShared + kBulkStore + kStoreDone), std::nullopt);
  EXPECT_EQ(faultOf(kReadGlobal + kBulkLoad + kLoadDone), std::nullopt);
}

TEST_F(ProxyFences, GlobalBytesInFlightMustBeWaitedFor) {
  EXPECT_EQ(faultOf(kBulkStore + kStoreDone + kBarrier + kReadGlobal),
            std::nullopt);
  EXPECT_EQ(faultOf(kBulkStore + kSourceFree + kBarrier + kReadGlobal),
            Fault::NotWaitedFor);
  EXPECT_EQ(faultOf(kBulkLoad + kBarrier + kWriteGlobal + kLoadDone),
            Fault::NotWaitedFor);
  Text overwrite = "@%p2 st.global.u32 [%in], 9;";
  EXPECT_EQ(faultOf(kCopyIn + kCopyDone + overwrite), std::nullopt);
  EXPECT_EQ(faultOf(kCopyIn + overwrite + kCopyDone), Fault::NotWaitedFor);
}

} // namespace
