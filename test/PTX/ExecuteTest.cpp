//===- ExecuteTest.cpp - Control flow, memory and their checks ------------===//

#include "Kernels.h"

using namespace tf;
using namespace tf::ptx;
using namespace tf::ptx::test;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

namespace {

using Execute = CheckedRun;

/// Each thread writes its word to shared memory, and later reads thread t ^
/// x's.
std::string exchange(llvm::StringRef between, int x) {
  return ("mad.lo.u32 %r1, %t, 4, %s;\n.loc 1 5 3\nst.shared.u32 [%r1], %t;" +
          between + "xor.b32 %r2, %r1, " + llvm::Twine(4 * x) +
          ";\n.loc 1 7 9\nld.shared.u32 %r3, [%r2]; st.global.u32 [%result], "
          "%r3;")
      .str();
}

std::string stage(llvm::StringRef wait) {
  return (R"(mad.lo.u32 %r1, %t, 16, %s; mad.wide.u32 %d1, %t, 16, %in;
             cp.async.cg.shared.global [%r1], [%d1], 16, 6; cp.async.commit_group;
             cp.async.cg.shared.global [%r1+512], [%d1], 16; cp.async.commit_group;)" +
          wait +
          "ld.shared.v2.u32 {%r2, %r3}, [%r1+8]; ld.shared.u32 %r4, [%r1+4];" +
          "add.u32 %r4, %r4, %r2; st.global.u32 [%result], %r4;")
      .str();
}

TEST_F(Execute, CountsEachInstructionAtItsLocation) {
  launch.grid = {1};
  ASSERT_EQ(run(".loc 1 4 2\nmad.wide.u32 %d1, %t, 32, %in; "
                "ld.global.nc.v2.u32 {%r1, %r2}, [%d1];"
                "\n.loc 1 6 8\nst.global.u32 [%result], %r2;",
                64),
            "");
  EXPECT_EQ(out[63], 63 * 8 + 1);
  ASSERT_EQ(execution.instructions.size(), 2);
  const InstructionCounts &load = execution.instructions[0];
  EXPECT_EQ(load.opcode, "ld.global.nc.v2.u32");
  EXPECT_EQ(
      std::tie(load.location.file, load.location.line, load.location.column),
      std::tuple("k.cu", 4, 2));
  EXPECT_EQ(load.figures[Traffic::GlobalLoad],
            (SideFigures{8,
                         {.requests = 2,
                          .sectors = 64,
                          .fetchedSectors = 64,
                          .usefulBytes = 512,
                          .idealSectors = 16}}));
  EXPECT_EQ(execution.total(Traffic::GlobalStore).sectors, 8);
}

TEST_F(Execute, LanesMeetAgainAfterBranchesAndLoops) {
  // The exit block stands first, and the loop has two back edges.
  ASSERT_EQ(run(R"(mov.u32 %r1, 0; mov.u32 %r2, 0; bra LOOP;
    DONE: st.global.u32 [%result], %r2; ret;
    LOOP: setp.ge.u32 %p1, %r1, %t; @%p1 bra DONE;
      ld.global.u32 %r3, [%in+4]; add.u32 %r1, %r1, %r3;
      add.u32 %r4, %r1, %t; and.b32 %r4, %r4, 1; setp.eq.u32 %p2, %r4, 0; @%p2 bra LOOP;
      add.u32 %r2, %r2, 1; bra LOOP;)"),
            "");
  for (uint32_t thread = 0; thread < 32; ++thread)
    EXPECT_EQ(out[thread], thread / 2);
  EXPECT_EQ(execution.total(Traffic::GlobalLoad).requests, 31);
  EXPECT_EQ(execution.total(Traffic::GlobalStore).requests, 1);
}

TEST_F(Execute, CallsRecursiveFunctionsWithLocalMemory) {
  launch.block = {8};
  ASSERT_EQ(
      runModule(kernelAround(
          R"({ .param .b32 a; .param .b32 r; st.param.b32 [a], %t; call.uni (r), sum, (a);
                     ld.param.b32 %r1, [r]; } st.global.u32 [%result], %r1;)",
          R"(.func (.param .b32 result) sum(.param .b32 n) {
                     .reg .b32 %r<3>; .reg .pred %p; .reg .b64 %sp; .local .align 4 .b8 depot[4];
                     ld.param.b32 %r1, [n]; st.param.b32 [result], 0;
                     setp.eq.u32 %p, %r1, 0; @%p ret;
                     cvta.local.u64 %sp, depot; st.u32 [%sp], %r1; sub.u32 %r1, %r1, 1;
                     { .param .b32 a; .param .b32 r; st.param.b32 [a], %r1; call (r), sum, (a);
                       ld.param.b32 %r2, [r]; }
                     ld.local.u32 %r1, [depot]; add.u32 %r2, %r2, %r1;
                     st.param.b32 [result], %r2; ret; })")),
      "");
  EXPECT_EQ(out[7], 28);
}

TEST_F(Execute, RunsEveryBlock) {
  launch.grid = {4, 2, 4};
  ASSERT_EQ(
      run(R"(mad.lo.u32 %r1, %ctaid.z, %nctaid.y, %ctaid.y; mad.lo.u32 %r1, %r1, %nctaid.x, %ctaid.x;
    mad.lo.u32 %r1, %r1, %ntid.x, %t; mad.wide.u32 %d1, %r1, 4, %out; st.u32 [%d1], %r1;)"),
      "");
  EXPECT_EQ(out, in);
}

TEST_F(Execute, FindsMisalignedAndOutOfBoundsAccesses) {
  EXPECT_THAT(
      run(".loc 1 9 4\nld.global.v2.u32 {%r1, %r2}, [%mine];"),
      AllOf(StartsWith("k.cu:9:4: misaligned"), HasSubstr("thread (1,0,0)")));
  EXPECT_THAT(run("st.global.u32 [%result+-4], %t;"),
              HasSubstr("byte -4 of argument 1"));
  EXPECT_THAT(run("ld.global.u32 %r1, [%mine+3972];"),
              HasSubstr("thread (31,0,0)"));
  EXPECT_EQ(run("ld.global.u32 %r1, [%mine+3968];"), "");
  EXPECT_THAT(run("st.shared.u32 [tile+4096], %t;"),
              HasSubstr("out-of-bounds write"));
  std::get<Buffer>(launch.arguments[0]).misalignmentBytes = 2;
  run("ld.global.u32 %r1, [%mine];");
  EXPECT_EQ(fault, Fault::Misaligned);
}

TEST_F(Execute, BoundsDynamicSharedMemory) {
  std::string ptx = kernelAround("st.shared.u32 [extra+60], %t;",
                                 ".extern .shared .align 16 .b8 extra[];");
  launch.dynamicSharedBytes = 64;
  EXPECT_EQ(runModule(ptx), "");
  launch.dynamicSharedBytes = 63;
  EXPECT_THAT(runModule(ptx), HasSubstr("byte 60 of shared 'extra' (63 B)"));
}

TEST_F(Execute, FindsMissingBarriers) {
  EXPECT_EQ(run(exchange("bar.sync 0;", 32), 64), "");
  EXPECT_EQ(out[1], 33);
  EXPECT_EQ(run(exchange("bar.warp.sync -1;", 1), 64), "");
  EXPECT_THAT(run(exchange("", 1)),
              AllOf(StartsWith("k.cu:7:9: race"), HasSubstr("k.cu:5")));
  EXPECT_THAT(run(exchange("bar.warp.sync -1;", 32), 64),
              HasSubstr("unwritten"));
  EXPECT_EQ(run(exchange("", 0)), "");
  // Writing again needs a second barrier.
  EXPECT_THAT(run(exchange("bar.sync 0;", 32) + "st.shared.u32 [%r1], 0;", 64),
              HasSubstr("race"));
  EXPECT_EQ(
      run(exchange("bar.sync 0;", 32) + "bar.sync 0; st.shared.u32 [%r1], 0;",
          64),
      "");
  EXPECT_THAT(
      run("st.global.u32 [%result], %t; ld.global.u32 %r1, [%result+4];"),
      HasSubstr("race"));
}

TEST_F(Execute, NamedBarriersOrderOnlyTheirWarps) {
  auto handOver = [&](llvm::StringRef readers) {
    return run(("setp.eq.u32 %p1, %t, 0; @%p1 st.shared.u32 [tile], 7; shr.u32 "
                "%r1, %t, 5;"
                "setp.eq.u32 %p2, %r1, 0; @%p2 bar.arrive 1, 64;"
                "setp.eq.u32 %p2, %r1, 1; @%p2 bar.sync 1, 64;"
                "setp.eq.u32 %p2, %r1, " +
                readers + "; @%p2 ld.shared.u32 %r2, [tile];")
                   .str(),
               96);
  };
  EXPECT_EQ(handOver("1"), "");
  EXPECT_THAT(handOver("2"), HasSubstr("race"));
}

TEST_F(Execute, AsynchronousCopiesMustBeWaitedFor) {
  in[5] = 0xAAAABBBB;
  EXPECT_EQ(run(stage("cp.async.wait_group 1;")), "");
  EXPECT_EQ(out[1], 0xBBBB);
  EXPECT_THAT(run(stage("cp.async.wait_group 2; bar.sync 0;")),
              HasSubstr("not waited for"));
  run(stage("cp.async.wait_group 1; ld.shared.u32 %r5, [%r1+512];"));
  EXPECT_EQ(fault, Fault::NotWaitedFor);
  run(stage("bar.sync 0; cp.async.wait_all; ld.shared.u32 %r5, [tile];"));
  EXPECT_EQ(fault, Fault::Race);
}

TEST_F(Execute, MovesMatrices) {
  // Shared half i holds i; row r starts at half 8r.
  std::string fill =
      R"(mad.lo.u32 %r1, %t, 0x20002, 0x10000; mad.lo.u32 %r2, %t, 4, %s;
    st.shared.u32 [%r2], %r1; bar.sync 0; mad.lo.u32 %r3, %t, 16, %s;)";
  ASSERT_EQ(
      run(fill +
          "ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%r4}, [%r3];"
          "movmatrix.sync.aligned.m8n8.trans.b16 %r5, %r4;"
          "st.global.u32 [%result], %r4; st.global.u32 [%result+128], %r5;"),
      "");
  EXPECT_EQ(out[5], 25 << 16 | 17);
  EXPECT_EQ(out[32 + 5], 11 << 16 | 10);
  ASSERT_EQ(run(fill +
                "stmatrix.sync.aligned.m8n8.x2.shared.b16 [%r3+512], {%t, "
                "%r1}; bar.sync 0;"
                "ld.shared.u32 %r4, [%r2+640]; st.global.u32 [%result], %r4;"),
            "");
  EXPECT_EQ(out[5], 11 << 16 | 10);
  EXPECT_EQ(execution.total(Traffic::SharedStore).wavefronts, 3);
}

TEST_F(Execute, RefusesWhatItCannotRun) {
  EXPECT_THAT(run("frobnicate.b32 %r1, %t;"), HasSubstr("unknown instruction"));
  EXPECT_THAT(run("add.strange.u32 %r1, %t, 1;"), HasSubstr("add.strange.u32"));
  EXPECT_THAT(run("add.u32 %r1, %nothing, 1;"),
              HasSubstr("'%nothing' is not declared"));
  run("trap;");
  EXPECT_EQ(fault, Fault::Trap);
  run("setp.lt.u32 %p1, %t, 32; selp.u32 %r1, 0, 1, %p1; bar.sync %r1;", 64);
  EXPECT_EQ(fault, Fault::Deadlock);
  launch.instructionLimit = 1000;
  EXPECT_THAT(run("AGAIN: bra AGAIN;"), HasSubstr("limit of 1000"));
  launch.arguments.pop_back();
  EXPECT_THAT(run(""), HasSubstr("1: .u64 out"));
}

} // namespace
