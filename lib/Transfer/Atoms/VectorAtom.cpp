//===- VectorAtom.cpp - What vector atoms have in common ------------------===//

#include "VectorAtom.h"

#include "llvm/ADT/StringExtras.h"

using namespace tf;

LaneAccess WarpAccess::lanesIn(const OffsetTable &table) const {
  LaneAccess lanes{access.widthBytes, path.masks[access.threads][warp]};
  table.addressLanes(warp * kWarpLanes, plan().order[access.values.begin],
                     lanes);
  return lanes;
}

SampleRequest WarpAccess::plainRequest(const LaneAccess &lanes) const {
  SampleRequest request{vectorAtomOf(path.via).trafficOf(map().space, role),
                        lanes};
  if (isGlobal(request.traffic)) {
    request.counts = countGlobal(target, lanes);
    return request;
  }
  request.operation =
      role == Role::Source ? SharedOperation::Load : SharedOperation::Store;
  request.counts = countShared(target, lanes, request.operation);
  return request;
}

std::string VectorAtom::instruction(const Path &path) const {
  llvm::SmallVector<std::string, 2> names;
  for (Role role : kRoles)
    if (const auto &map = path.geometry.memory[role])
      names.push_back((role == Role::Source ? "ld." : "st.") +
                      spaceName(map->space).str());
  return llvm::join(names, " + ");
}

Traffic VectorAtom::trafficOf(Space space, Role role) const {
  bool loads = role == Role::Source;
  switch (space) {
  case Space::Global:
    return loads ? Traffic::GlobalLoad : Traffic::GlobalStore;
  case Space::Shared:
    return loads ? Traffic::SharedLoad : Traffic::SharedStore;
  case Space::Register:
    break;
  }
  llvm_unreachable("registers make no traffic");
}

llvm::ArrayRef<Via> tf::vectorAtoms() {
  static const auto atoms = [] {
    llvm::SmallVector<Via> all = {
#define TF_ATOM(Name, Spelling) Via::Name,
#include "tf/Transfer/Atoms.def"
    };
    llvm::erase_if(all, [](Via via) {
      return via == Via::Auto || !atomOf(via).traits.takesSplit;
    });
    return all;
  }();
  return atoms;
}
