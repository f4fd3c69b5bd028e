//===- SpecialRegisters.cpp - %tid and its kin ----------------------------===//

#include "SpecialRegisters.h"

using namespace tf;
using namespace tf::ptx;
using llvm::StringRef;

static int64_t along(const Dim3 &shape, int axis) {
  return std::array{shape.x, shape.y, shape.z}[axis];
}

static int64_t withinCluster(const ThreadPlace &at, int axis) {
  return along(at.blockIndex, axis) % along(at.cluster, axis);
}

static int64_t laneBitOf(const ThreadPlace &at) {
  return int64_t{1} << at.thread % kWarpLanes;
}

static std::vector<SpecialRegister> listSpecialRegisters() {
  using Read = decltype(SpecialRegister::read);
  using enum SpecialRegister::Varies;
  std::vector<SpecialRegister> all;
  auto add = [&](StringRef name, SpecialRegister::Varies varies, Read read) {
    all.push_back({name.str(), varies, 0, read});
  };
  auto addAxes = [&](StringRef name, SpecialRegister::Varies varies,
                     Read read) {
    for (int axis = 0; axis < 3; ++axis)
      all.push_back({name.str() + '.' + "xyz"[axis], varies, axis, read});
  };
  addAxes("%tid", ByThread,
          [](auto &at, int i) { return along(at.threadIndex, i); });
  addAxes("%ntid", ByBlock, [](auto &at, int i) { return along(at.block, i); });
  addAxes("%ctaid", ByBlock,
          [](auto &at, int i) { return along(at.blockIndex, i); });
  addAxes("%nctaid", ByBlock,
          [](auto &at, int i) { return along(at.grid, i); });
  addAxes("%cluster_ctaid", ByBlock, withinCluster);
  addAxes("%cluster_nctaid", ByBlock,
          [](auto &at, int i) { return along(at.cluster, i); });
  addAxes("%clusterid", ByBlock, [](auto &at, int i) {
    return along(at.blockIndex, i) / along(at.cluster, i);
  });
  addAxes("%nclusterid", ByBlock, [](auto &at, int i) {
    return along(at.grid, i) / along(at.cluster, i);
  });
  add("%cluster_nctarank", ByBlock,
      [](auto &at, int) { return at.cluster.count(); });
  add("%cluster_ctarank", ByBlock, [](auto &at, int) {
    return withinCluster(at, 0) +
           at.cluster.x *
               (withinCluster(at, 1) + at.cluster.y * withinCluster(at, 2));
  });
  add("%dynamic_smem_size", ByBlock,
      [](auto &at, int) { return at.dynamicSharedBytes; });
  add("WARP_SZ", ByBlock, [](auto &, int) -> int64_t { return kWarpLanes; });
  add("%laneid", ByThread,
      [](auto &at, int) -> int64_t { return at.thread % kWarpLanes; });
  add("%lanemask_eq", ByThread, [](auto &at, int) { return laneBitOf(at); });
  add("%lanemask_lt", ByThread,
      [](auto &at, int) { return laneBitOf(at) - 1; });
  add("%lanemask_le", ByThread,
      [](auto &at, int) { return 2 * laneBitOf(at) - 1; });
  add("%lanemask_ge", ByThread, [](auto &at, int) { return -laneBitOf(at); });
  add("%lanemask_gt", ByThread,
      [](auto &at, int) { return -2 * laneBitOf(at); });
  // A hardware slot, not the warp's index in its block.
  add("%warpid", Unknowably,
      [](auto &at, int) -> int64_t { return at.thread / kWarpLanes; });
  for (StringRef prefix :
       {"%clock", "%globaltimer", "%smid", "%nsmid", "%nwarpid", "%gridid",
        "%envreg", "%pm", "%total_smem_size", "%aggr_smem_size",
        "%reserved_smem_offset", "%is_explicit_cluster", "%current_graph_exec"})
    add(prefix, Unknowably, [](auto &, int) -> int64_t { return 0; });
  return all;
}

const SpecialRegister *ptx::findSpecialRegister(StringRef name) {
  static const std::vector<SpecialRegister> all = listSpecialRegisters();
  for (const SpecialRegister &special : all)
    if (special.varies == SpecialRegister::Unknowably
            ? name.starts_with(special.name)
            : name == special.name)
      return &special;
  return nullptr;
}
