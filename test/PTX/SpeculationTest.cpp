//===- SpeculationTest.cpp - Branches on unknown data, and on timing ------===//

#include "Explained.h"

using namespace tf;
using namespace tf::ptx;
using namespace tf::ptx::test;

namespace {

class Guessing : public Explained {
protected:
  Guessing() { options.instructionLimit = 200'000; }

  /// %p1 and %p2 are unknown in `body`. The store after it runs once.
  void explainUnknown(const std::string &body) {
    explain("ld.global.u32 %r1, [%mine]; setp.eq.u32 %p1, %r1, 0; "
            "setp.eq.u32 %p2, %r1, 1;" +
            body + "\n.loc 1 9 1\nEND: st.global.u32 [%result], %t;");
    EXPECT_EQ(total(Traffic::GlobalStore).requests,
              options.block->count() / 32);
  }
};

TEST_F(Guessing, LeavesALoopThatOnlyAnImpossiblePathEnters) {
  for (const char *loop :
       {"sub.u32 %r2, %r2, 4; setp.ne.u32 %p3, %r2, 0;",
        "add.u32 %r2, %r2, 1; setp.lt.u32 %p3, %r2, 0xFFFFFFFF;"}) {
    explainUnknown(
        "@%p1 bra END; mov.u32 %r2, 0; LOOP: st.shared.u32 [%s], %t;" +
        std::string(loop) + "@%p3 bra LOOP;");
    EXPECT_EQ(kinds(), "exact estimate exact");
    EXPECT_LE(total(Traffic::SharedStore).requests, 3);
  }
}

TEST_F(Guessing, RunsAKnownLoopUnderAGuessInFull) {
  explainUnknown(
      R"(@%p1 bra END; mov.u32 %r2, 1000; LOOP: st.shared.u32 [%s], %t;
      sub.u32 %r2, %r2, 1; setp.ne.u32 %p3, %r2, 0; @%p3 bra LOOP;)");
  EXPECT_EQ(total(Traffic::SharedStore).requests, 1000);
}

TEST_F(Guessing, EndsALoopWhoseExitOneSideSkips) {
  explainUnknown("LOOP: @%p1 bra NEXT; @%p2 bra END; NEXT: bra LOOP;");
  explainUnknown(R"(setp.lt.u32 %p3, %t, 99;
      LOOP: @%p1 bra NEXT; @%p3 bra END; NEXT: bra LOOP;)");
}

TEST_F(Guessing, CountsOnceWhatFollowsAGuessedBarrier) {
  options.block = Dim3{64};
  explainUnknown(R"(st.shared.u32 [%s], 0; bar.sync 0; ld.shared.u32 %r2, [%s];
      mad.wide.u32 %result, %r2, 4, %result; @%p1 bra END; bar.sync 0;)");
}

TEST_F(Guessing, WalksNestedLoopsInProportion) {
  for (bool testsFirst : {false, true}) {
    std::string body = "st.shared.u32 [%s], %t;";
    for (int level = 0; level < 100; ++level)
      body = llvm::formatv(
          testsFirst ? "L{0}: @%p1 bra X{0}; {1} bra L{0}; X{0}:"
                     : "L{0}: add.u32 %r3, %r3, 1; {1} @%p1 bra L{0};",
          level, body);
    explainUnknown(body);
    EXPECT_EQ(kinds(), "exact estimate exact");
    EXPECT_GE(total(Traffic::SharedStore).requests, 1);
  }
}

TEST_F(Guessing, DoubtsAllThatALongChainOfExitsDecides) {
  std::string body;
  for (int exit = 0; exit < 10'000; ++exit)
    body += "@%p1 bra END;\n";
  explainUnknown(body + "st.shared.u32 [%s], %t;");
  EXPECT_EQ(kinds(), "exact estimate exact");
}

TEST_F(Guessing, ATestOfAnMbarrierMayFail) {
  auto probeAfter = [&](llvm::StringRef arrival) {
    explain(
        R"(setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [tile], 1; bar.sync 0;)" +
        arrival + R"(mbarrier.test_wait.parity.shared.b64 %p2, [tile], 0;
        selp.u32 %r1, 4, 128, %p2; mad.wide.u32 %d1, %r1, %t, %out; st.global.u32 [%d1], %t;)");
    return kinds() + " " + std::to_string(total(Traffic::GlobalStore).sectors);
  };
  const char *arrive = "@%p1 mbarrier.arrive.shared.b64 _, [tile];";
  EXPECT_EQ(probeAfter(""), "exact 32");
  EXPECT_EQ(probeAfter(arrive), "exact 4");
  options.block = Dim3{64};
  EXPECT_EQ(probeAfter(""), "exact 64");
  // The second warp may look before the first arrives.
  EXPECT_EQ(probeAfter(arrive), "estimate 8");
}

TEST_F(Guessing, FollowsAStateMachinePastTensorMemoryAndTma) {
  explain(
      R"(setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [tile+2048], 1;
      st.shared.u32 [tile+2056], 4;
      tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [tile+2060], 32;
      @%p1 cp.async.bulk.tensor.1d.shared::cta.global.mbarrier::complete_tx::bytes [%s], [%in, {0}], [tile+2048];
      @%p1 tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [tile+2048];
      WAIT: mbarrier.try_wait.parity.shared.b64 %p2, [tile+2048], 0; @!%p2 bra WAIT;
      ld.shared.u32 %r1, [tile+2056]; mad.wide.u32 %d1, %r1, %t, %out; st.global.u32 [%d1], %t;)");
  EXPECT_EQ(kinds(), "exact uncosted uncosted exact exact");
}

} // namespace
