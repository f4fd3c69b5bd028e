//===- GridHazards.cpp - Finds races between blocks -----------------------===//

#include "GridHazards.h"

#include "llvm/Support/FormatVariadic.h"

using namespace tf;
using namespace tf::ptx;

constexpr size_t kMaxLogBytes = 4 << 20;
constexpr size_t kMaxPendingLogs = 64;

void AccessLog::add(const GlobalShadow::Access &access) {
  Stamp stamp = access.by.stamp;
  if (stamp.writes)
    data.insert(data.end(), access.data, access.data + access.sizeBytes);
  if (!runs.empty() && runs.back().stamp.origin == stamp.origin) {
    Run &last = runs.back();
    if (last.address + last.sizeBytes == access.address) {
      last.sizeBytes += access.sizeBytes;
      return;
    }
    if (!stamp.writes && last.address == access.address &&
        last.sizeBytes >= access.sizeBytes)
      return;
  }
  runs.push_back({access.address, access.sizeBytes, stamp});
}

bool AccessLog::isFull() const {
  return runs.size() * sizeof(Run) + data.size() > kMaxLogBytes;
}

GridHazards::GridHazards(const LaunchState &launch) : launch(launch) {
  for (const Access &access : launch.program.accesses) {
    hasStrongAccess |=
        access.ordering & kStrong && access.mayTouch(Space::Global);
    releases |= bool(access.ordering & kReleases);
    observes |= bool(access.ordering & kObserves);
  }
  for (const Op &op : launch.program.ops)
    releases |= op.kind == Op::Sync && op.sync == SyncOperation::Fence &&
                op.mode.option & kReleases;
}

bool GridHazards::record(const GlobalShadow::Access &access,
                         GlobalShadow::IsOrdered isOrdered) {
  if (hasRace())
    return false;
  std::optional<GlobalShadow::Race> found = shadow.record(access, isOrdered);
  if (!found)
    return true;
  race = *found;
  racingStamp = access.by.stamp;
  racingBlock = access.by.block;
  return false;
}

void GridHazards::check(int64_t block, const AccessLog &log) {
  const uint8_t *data = log.data.data();
  for (auto [address, sizeBytes, stamp] : log.runs) {
    if (!record({{uint32_t(block), stamp},
                 address,
                 sizeBytes,
                 stamp.writes ? data : nullptr},
                /*isOrdered=*/nullptr))
      return;
    data += stamp.writes ? sizeBytes : 0;
  }
}

void GridHazards::submit(int64_t block, AccessLog &log, bool isLast) {
  std::unique_lock lock(mutex);
  advanced.wait(lock, [&] {
    return block == nextBlock || (isLast && pending.size() < kMaxPendingLogs);
  });
  if (block != nextBlock) {
    pending[block] = std::exchange(log, {});
    return;
  }
  check(block, log);
  log.runs.clear();
  log.data.clear();
  if (!isLast)
    return;
  while (auto next = pending.extract(++nextBlock))
    check(next.key(), next.mapped());
  advanced.notify_all();
}

llvm::Error GridHazards::describeRace() const {
  const Program &program = launch.program;
  const Region &region = launch.regions[regionOf(race.address)];
  auto [otherBlock, other] = race.earlier;
  SourceLocation at = program.locationOf(other.origin);
  auto verbOf = [](Stamp stamp) { return stamp.writes ? "writes" : "reads"; };
  return program.errorAt(
      racingStamp.origin, Fault::Race,
      llvm::formatv(
          "race between blocks: block {0} {1} byte {2} of {3}, which block {4} "
          "{5} in '{6}' at {7}:{8}, and {9}",
          launch.grid.unflatten(racingBlock).str(), verbOf(racingStamp),
          race.address - region.address, region.name,
          launch.grid.unflatten(otherBlock).str(), verbOf(other),
          program.opcodeOf(other.origin), at.file, at.line,
          hasStrongAccess ? "no flag orders them with a releasing fence before "
                            "its write and an acquiring one after its read"
                          : "blocks run in any order"));
}
