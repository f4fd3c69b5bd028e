//===- DecodeCollective.cpp - Shuffles, votes and their kin ---------------===//

#include "Decoder.h"

using namespace tf;
using namespace tf::ptx;

namespace {

/// The lanes whose result is unknown because a source of theirs, or of any lane
/// that they work with, is.
LaneMask spreadUnknown(const Op &op, const Registers &registers,
                       LaneMask lanes) {
  bool any = llvm::any_of(
      op.sources, [&](Reg reg) { return registers.unknown[reg] & lanes; });
  return any ? lanes : 0;
}

enum ShuffleMode : uint32_t { Up, Down, Butterfly, Index };

/// [value, lane or offset, clamp and segment mask] -> [value, in range].
void shuffle(const Op &op, Registers &registers, LaneMask lanes) {
  const Lanes &values = registers.values[op.sources[0]];
  LaneMask unknownLane =
      registers.unknown[op.sources[1]] | registers.unknown[op.sources[2]];
  LaneMask unknownValue = registers.unknown[op.sources[0]] | ~lanes,
           unknown = unknownLane;
  Lanes result, inRange;
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    int b = registers.values[op.sources[1]][lane] & 31;
    auto c = uint32_t(registers.values[op.sources[2]][lane]);
    int segment = c >> 8 & 31, first = lane & segment,
        limit = first | (c & 31 & ~segment);
    int from = std::array{lane - b, lane + b, lane ^ b,
                          first | (b & ~segment)}[op.mode.option];
    inRange[lane] = op.mode.option == Up ? from >= limit : from <= limit;
    from = inRange[lane] ? from : lane;
    result[lane] = values[from];
    unknown |= (unknownValue >> from & 1) << lane;
  }
  registers.write(op.results[0], result, lanes, unknown);
  if (op.results.size() > 1)
    registers.write(op.results[1], inRange, lanes, unknownLane);
}

/// [value, member mask] -> one result a lane, from the values of its members.
template <typename Function>
void overMembers(const Op &op, Registers &registers, LaneMask lanes) {
  const Lanes &values = registers.values[op.sources[0]];
  Lanes result{};
  for (int lane : EachLane{lanes})
    result[lane] = Function()(
        op.mode, values, lanes & registers.values[op.sources[1]][lane], lane);
  registers.write(op.results[0], result, lanes,
                  spreadUnknown(op, registers, lanes));
}

LaneMask matching(const Mode &m, const Lanes &values, LaneMask members,
                  uint64_t value) {
  LaneMask same = 0;
  for (int lane : EachLane{members})
    same |= LaneMask(!((values[lane] ^ value) & m.mask)) << lane;
  return same;
}

struct Vote {
  uint64_t operator()(const Mode &m, const Lanes &values, LaneMask members,
                      int) const {
    LaneMask yes = trueLanes(values) & members;
    return std::array<LaneMask, 4>{yes == members, yes != 0,
                                   !yes || yes == members, yes}[m.option];
  }
};

/// The option says that all members must match.
struct Match {
  uint64_t operator()(const Mode &m, const Lanes &values, LaneMask members,
                      int lane) const {
    LaneMask same = matching(m, values, members, values[lane]);
    return m.option && same != members ? 0 : same;
  }
};

struct Reduce {
  uint64_t operator()(const Mode &m, const Lanes &values, LaneMask members,
                      int) const {
    std::optional<uint64_t> total;
    for (int lane : EachLane{members}) {
      uint64_t b = values[lane], a = total.value_or(b);
      bool less = m.key(a) < m.key(b);
      total = !total ? b : std::array{a + b, less ? a : b, less ? b : a,
                                      a & b, a | b,        a ^ b}[m.option];
    }
    return total.value_or(0);
  }
};

struct Leader {
  uint64_t operator()(const Mode &, const Lanes &, LaneMask members,
                      int) const {
    return firstLane(members);
  }
};

struct IsLeader {
  uint64_t operator()(const Mode &, const Lanes &, LaneMask members,
                      int lane) const {
    return lane == firstLane(members);
  }
};

/// An 8x8 matrix of 16-bit elements, two a lane.
void transpose(const Op &op, Registers &registers, LaneMask lanes) {
  const Lanes &values = registers.values[op.sources[0]];
  Lanes result;
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    auto element = [&](int row) {
      return values[4 * row + lane / 8] >> 16 * (lane / 4 % 2) & 0xFFFF;
    };
    result[lane] = element(lane % 4 * 2) | element(lane % 4 * 2 + 1) << 16;
  }
  registers.write(op.results[0], result, lanes,
                  spreadUnknown(op, registers, lanes));
}

/// `d` or `d|p`.
llvm::SmallVector<Reg, 2> pairOfResults(Decoder &d) {
  const Operand &to = d.operand(0);
  if (to.kind != Operand::Pair)
    return {d.result()};
  return {d.result(to.elements[0]), d.result(to.elements[1])};
}

Mode takeMode(Decoder &d, std::initializer_list<llvm::StringRef> choices) {
  int choice = d.takeOneOf(choices);
  Type type = d.takeType();
  if (choice < 0 || !d.take("sync") || type.isFloat())
    d.reject();
  return {type, uint32_t(std::max(choice, 0))};
}

} // namespace

bool ptx::decodeCollective(Decoder &d) {
  auto emit = [&](Op::CollectiveFunction function, llvm::ArrayRef<Reg> results,
                  llvm::ArrayRef<Reg> sources, const Mode &mode = {}) {
    d.emit(Op::Collective, results, sources, mode).collective = function;
  };
  if (d.mnemonic == "shfl") {
    emit(shuffle, pairOfResults(d), d.sources(1, 3),
         takeMode(d, {"up", "down", "bfly", "idx"}));
  } else if (d.mnemonic == "vote") {
    emit(overMembers<Vote>, d.result(), d.sources(1, 2),
         takeMode(d, {"all", "any", "uni", "ballot"}));
  } else if (d.mnemonic == "redux") {
    emit(overMembers<Reduce>, d.result(), d.sources(1, 2),
         takeMode(d, {"add", "min", "max", "and", "or", "xor"}));
  } else if (d.mnemonic == "match") {
    auto results = pairOfResults(d);
    emit(overMembers<Match>, results[0], d.sources(1, 2),
         takeMode(d, {"any", "all"}));
    if (results.size() > 1)
      d.emitLanewise(results[1], results[0], kB32,
                     [](const Mode &, uint64_t a) { return a != 0; });
  } else if (d.mnemonic == "activemask") {
    emit(overMembers<Match>, d.result(), {kZero, d.constant(kAllLanes)},
         d.takeType());
  } else if (d.mnemonic == "elect" && d.take("sync")) {
    auto results = pairOfResults(d);
    if (results.size() > 1)
      emit(overMembers<Leader>, results[0], {kZero, d.source(1)});
    emit(overMembers<IsLeader>, results.back(), {kZero, d.source(1)});
  } else if (d.mnemonic == "movmatrix") {
    d.ignorePrefixed({"sync", "aligned", "m8n8", "trans", "b16"});
    emit(transpose, d.result(), d.source(1));
  } else {
    return false;
  }
  return true;
}
