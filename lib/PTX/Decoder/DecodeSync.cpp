//===- DecodeSync.cpp - Barriers, waits, fences and hints -----------------===//

#include "Decoder.h"

using namespace tf;
using namespace tf::ptx;

namespace {

void emitSync(Decoder &d, SyncOperation operation,
              llvm::ArrayRef<Reg> sources = {}, uint32_t option = 0,
              llvm::ArrayRef<Reg> results = {}) {
  d.emit(Op::Sync, results, sources, Mode(kB32, option)).sync = operation;
}

void ignoreOrdering(Decoder &d) {
  d.takeOneOf({"relaxed", "acquire", "release"});
  d.takeOneOf({"cta", "cluster"});
}

void decodeBarrier(Decoder &d) {
  d.take("aligned");
  if (d.take("warp") && d.take("sync"))
    return emitSync(d, SyncOperation::WarpBarrier, d.source(0));
  if (d.take("cluster")) {
    // Blocks run alone, so this orders the block's own threads.
    ignoreOrdering(d);
    if (d.takeOneOf({"arrive", "wait"}) == 1)
      emitSync(d, SyncOperation::Barrier, {kZero, kZero, kZero});
    return;
  }
  d.take("cta");
  if (d.take("arrive"))
    return emitSync(d, SyncOperation::BarrierArrive, d.sources(0, 2));
  if (d.take("sync"))
    return emitSync(
        d, SyncOperation::Barrier,
        {d.source(0), d.operandCount() > 1 ? d.source(1) : kZero, kZero});
  int reduction = 1 + d.takeOneOf({"popc", "and", "or"});
  d.takeType();
  if (!d.take("red") || !reduction)
    return d.reject();
  bool counted = d.operandCount() > 3;
  emitSync(d, SyncOperation::Barrier,
           {d.source(1), counted ? d.source(2) : kZero,
            d.source(2 + counted, kPredicate)},
           reduction, d.result());
}

void decodeMbarrier(Decoder &d) {
  ignoreOrdering(d);
  Space space = d.takeSpace();
  d.take("b64");
  if (d.take("init"))
    return emitSync(d, SyncOperation::MbarrierInit,
                    {d.address(0, space), d.source(1)});
  if (d.take("inval"))
    return emitSync(d, SyncOperation::MbarrierInvalidate, d.address(0, space));
  if (d.takeOneOf({"test_wait", "try_wait"}) >= 0)
    return emitSync(d, SyncOperation::MbarrierWait,
                    {d.address(1, space), d.source(2)}, d.take("parity"),
                    d.result());

  bool expects = d.take("expect_tx");
  if (int drops = d.takeOneOf({"arrive", "arrive_drop"}); drops >= 0) {
    d.take("noComplete");
    Reg last = d.operandCount() > 2 ? d.source(2) : kTrue;
    return emitSync(
        d, SyncOperation::MbarrierArrive,
        {d.address(1, space), expects ? kTrue : last, expects ? last : kZero},
        drops, d.result());
  }
  if (!expects && !d.take("complete_tx"))
    return d.reject();
  Reg bytes = d.source(1);
  if (!expects)
    bytes = d.emitLanewise(d.temporary(), bytes, kB32,
                           [](const Mode &, uint64_t a) { return -a; });
  emitSync(d, SyncOperation::MbarrierArrive,
           {d.address(0, space), kZero, bytes});
}

/// The forms of cp.async that copy nothing.
bool decodeCopyCompletion(Decoder &d) {
  if (d.take("mbarrier")) {
    d.ignorePrefixed({"async", "arrive", "b64"});
    Reg address = d.address(0, d.takeSpace());
    emitSync(d, SyncOperation::MbarrierAfterCopies,
             {address, d.take("noinc") ? kTrue : kZero});
    return true;
  }
  enum { Commit, Wait, WaitAll };
  int step = d.takeOneOf({"commit_group", "wait_group", "wait_all"});
  if (step < 0)
    return false;
  d.take("async");
  llvm::SmallVector<CopyGroup, 2> groups = {CopyGroup::Async};
  if (d.take("bulk"))
    groups = {CopyGroup::BulkReads, CopyGroup::BulkWrites};
  if (d.take("read"))
    groups.truncate(1);
  for (CopyGroup group : groups) {
    if (step != Wait)
      emitSync(d, SyncOperation::CommitGroup, {}, uint32_t(group));
    if (step != Commit)
      emitSync(d, SyncOperation::WaitGroup, step == Wait ? d.source(0) : kZero,
               uint32_t(group));
  }
  return true;
}

void emitPrefetch(Decoder &d) {
  Access access{Access::Other, d.takeSpace()};
  access.isReadOnly = access.isPrefetch = true;
  d.emitAccess(access, {}, d.address(0, access.space));
}

void decodeFence(Decoder &d) {
  if (d.has("proxy") && d.has("async"))
    return emitSync(d, SyncOperation::ProxyFence, {}, uint32_t(d.takeSpace()));
  bool isRestricted = d.has("proxy") || d.has("mbarrier_init");
  emitSync(d, SyncOperation::Fence, {},
           isRestricted ? 0 : takeOrdering(d, kAcquires | kReleases));
}

/// Fences, and instructions that change no value.
bool isHint(Decoder &d) {
  return d.has("prefetch") ||
         llvm::is_contained({"fence", "membar", "nanosleep", "setmaxnreg",
                             "griddepcontrol", "pmevent", "prefetch",
                             "prefetchu", "applypriority", "discard"},
                            d.mnemonic);
}

} // namespace

bool ptx::decodeSync(Decoder &d) {
  if (isHint(d)) {
    if (d.mnemonic == "fence" || d.mnemonic == "membar")
      decodeFence(d);
    else if ((d.has("prefetch") || d.mnemonic.starts_with("prefetch")) &&
             !d.has("tensormap"))
      emitPrefetch(d);
    d.ignorePrefixed({""});
  } else if (d.mnemonic == "bar" || d.mnemonic == "barrier") {
    decodeBarrier(d);
  } else if (d.mnemonic == "mbarrier") {
    decodeMbarrier(d);
  } else {
    return d.mnemonic == "cp" && decodeCopyCompletion(d);
  }
  return true;
}
