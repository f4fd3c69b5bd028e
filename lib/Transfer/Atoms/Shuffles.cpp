//===- Shuffles.cpp - Exchanging registers within each warp ---------------===//
//
// In one shuffle a lane sends one packet and reads one lane. Lanes are matched
// greedily. Nearest by XOR first, a 4x4 transposition among four lanes takes
// three shuffles. Lowest lane first, lanes that want the same share a shuffle.
//
//===----------------------------------------------------------------------===//

#include "ExchangeRoutes.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace tf;

namespace {

using Choices = WarpExchange::Choices;

constexpr uint8_t kNoLane = kWarpLanes;
/// Selects grow with the square of the packets that depend on each other, so
/// past this many shared memory is cheaper.
constexpr size_t kMostEntangled = 64;

/// Where each lane finds one value of the destination.
struct Origin {
  LaneTable lane;
  std::array<int, kWarpLanes> value{};
};

/// Numbers each (value, lane) by the elements that it holds in all the warps,
/// with 0 for none. Fails if the destination has one that the source lacks.
std::optional<ByRole<std::vector<int>>>
classify(const ByRole<Holdings> &holdings) {
  ByRole<std::vector<int>> classes;
  for (Role role : kRoles)
    classes[role].resize(holdings[role].values * kWarpLanes);
  llvm::DenseMap<std::pair<int, int64_t>, int> refined;
  for (int64_t first = 0; first < holdings.source.threads;
       first += kWarpLanes) {
    refined.clear();
    refined[{0, Holdings::kNothing}] = 0;
    for (Role role : kRoles) {
      for (auto [slot, number] : llvm::enumerate(classes[role])) {
        int64_t index =
            holdings[role].at(first + slot % kWarpLanes, slot / kWarpLanes);
        auto [entry, isNew] =
            refined.try_emplace({number, index}, refined.size());
        if (isNew && role == Role::Destination)
          return std::nullopt;
        number = entry->second;
      }
    }
  }
  return classes;
}

std::vector<Origin> findOrigins(const ByRole<std::vector<int>> &classes) {
  std::vector<llvm::SmallVector<std::pair<int, int>, 1>> holders(
      classes.source.size() + 1);
  for (auto [slot, number] : llvm::enumerate(classes.source)) {
    int lane = slot % kWarpLanes;
    if (number &&
        !llvm::is_contained(llvm::make_first_range(holders[number]), lane))
      holders[number].emplace_back(lane, slot / kWarpLanes);
  }
  std::vector<Origin> origins(classes.destination.size() / kWarpLanes);
  for (auto [slot, number] : llvm::enumerate(classes.destination)) {
    int lane = slot % kWarpLanes;
    Origin &origin = origins[slot / kWarpLanes];
    origin.lane[lane] = kNoLane;
    if (number)
      std::tie(origin.lane[lane], origin.value[lane]) =
          *llvm::min_element(holders[number], [&](auto one, auto other) {
            return (one.first ^ lane) < (other.first ^ lane);
          });
  }
  return origins;
}

void addChoice(Choices &choices, int packet, int lane) {
  auto *choice = llvm::find_if(
      choices, [&](const auto &known) { return known.packet == packet; });
  if (choice == choices.end())
    choice = &choices.emplace_back(packet, 0);
  choice->lanes |= LaneMask{1} << lane;
}

/// One packet that one lane must get.
struct Need {
  int lane, from, packet, delivery;
};

/// Fills the packets and the deliveries' values. Values that every lane gets
/// from the same lane as each other share a packet.
std::vector<Need> formPackets(llvm::ArrayRef<Origin> origins, size_t perPacket,
                              WarpExchange &exchange) {
  std::map<LaneTable, size_t> open;
  std::vector<WarpExchange::Delivery> &deliveries = exchange.deliveries;
  for (auto [value, origin] : llvm::enumerate(origins)) {
    auto [entry, isNew] = open.try_emplace(origin.lane);
    if (isNew || deliveries[entry->second].values.size() == perPacket) {
      entry->second = deliveries.size();
      deliveries.emplace_back();
    }
    deliveries[entry->second].values.push_back(value);
  }

  std::vector<Need> needs;
  std::map<llvm::SmallVector<int, 2>, int> numbers;
  for (auto [index, delivery] : llvm::enumerate(deliveries)) {
    for (auto [lane, from] :
         llvm::enumerate(origins[delivery.values[0]].lane)) {
      if (from == kNoLane)
        continue;
      llvm::SmallVector<int, 2> packet;
      for (int value : delivery.values)
        packet.push_back(origins[value].value[lane]);
      auto [entry, isNew] = numbers.try_emplace(packet, numbers.size());
      if (isNew)
        exchange.packets.push_back(packet);
      needs.push_back({int(lane), from, entry->second, int(index)});
    }
  }
  return needs;
}

/// Parts the needs into groups with no packet or delivery in common.
std::vector<std::vector<Need>> disentangle(llvm::ArrayRef<Need> needs,
                                           const WarpExchange &exchange) {
  size_t deliveries = exchange.deliveries.size();
  llvm::IntEqClasses classes(deliveries + exchange.packets.size());
  for (const Need &need : needs)
    classes.join(need.delivery, deliveries + need.packet);
  classes.compress();
  std::vector<std::vector<Need>> groups(classes.getNumClasses());
  for (const Need &need : needs)
    groups[classes[need.delivery]].push_back(need);
  return groups;
}

/// Adds one shuffle, and removes the needs that it meets.
void addShuffle(std::vector<Need> &needs, WarpExchange &exchange) {
  int made = exchange.packets.size() + exchange.shuffles.size();
  WarpExchange::Shuffle &shuffle = exchange.shuffles.emplace_back();
  std::iota(shuffle.from.begin(), shuffle.from.end(), 0);
  std::array<std::optional<int>, kWarpLanes> sends, reads;
  llvm::erase_if(needs, [&](const Need &need) {
    if (sends[need.from].value_or(need.packet) != need.packet ||
        reads[need.lane].value_or(need.from) != need.from)
      return false;
    sends[need.from] = need.packet;
    reads[need.lane] = shuffle.from[need.lane] = need.from;
    addChoice(shuffle.sent, need.packet, need.from);
    addChoice(exchange.deliveries[need.delivery].received, made, need.lane);
    return true;
  });
}

/// With `keepsOwn` no lane shuffles with itself, which may save a shuffle but
/// takes a select.
void meet(std::vector<Need> needs, bool nearestFirst, bool keepsOwn,
          WarpExchange &exchange) {
  llvm::erase_if(needs, [&](const Need &need) {
    if (!keepsOwn || need.from != need.lane)
      return false;
    addChoice(exchange.deliveries[need.delivery].received, need.packet,
              need.lane);
    return true;
  });
  auto rankOf = [&](const Need &need) {
    return std::tuple(nearestFirst ? need.from ^ need.lane : 0, need.lane,
                      need.delivery);
  };
  llvm::sort(needs, [&](const Need &one, const Need &other) {
    return rankOf(one) < rankOf(other);
  });
  while (!needs.empty())
    addShuffle(needs, exchange);
}

} // namespace

llvm::SmallVector<WarpExchange, 2>
tf::planWithinWarps(const ByRole<Holdings> &holdings, int elementBits) {
  std::optional<ByRole<std::vector<int>>> classes = classify(holdings);
  if (!classes)
    return {};
  WarpExchange packed;
  std::vector<std::vector<Need>> groups =
      disentangle(formPackets(findOrigins(*classes),
                              std::max(kRegisterBits / elementBits, 1), packed),
                  packed);
  if (llvm::any_of(groups, [](const std::vector<Need> &group) {
        return group.size() > kMostEntangled * kWarpLanes;
      }))
    return {};

  llvm::SmallVector<WarpExchange, 2> ways;
  for (bool nearestFirst : {true, false})
    for (bool keepsOwn : {true, false}) {
      WarpExchange &exchange = ways.emplace_back(packed);
      for (const std::vector<Need> &needs : groups)
        meet(needs, nearestFirst, keepsOwn, exchange);
      if (exchange.shuffles.empty())
        return ways;
    }
  return ways;
}
