//===- Exchange.cpp - Emitting a copy between registers -------------------===//

#include "tf/Transfer/Exchange.h"
#include "Patterns.h"
#include "Tma.h"
#include "VectorEmitter.h"
#include "tf/Analysis/Surroundings.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tf;

namespace {

constexpr int kLaneBits = llvm::ConstantLog2<kWarpLanes>();

class WarpEmitter {
public:
  WarpEmitter(Emitter &emitter, const WarpExchange &exchange, Integer thread,
              ArrayRef<Element> source, int elementBits)
      : emitter(emitter), exchange(exchange), lane(thread % kWarpLanes),
        source(source), elementBits(elementBits),
        packets(exchange.packets.size()) {}

  Elements emit(int64_t values) {
    for (const WarpExchange::Shuffle &shuffle : exchange.shuffles) {
      Words words = choose(shuffle.sent);
      for (Integer &word : words)
        word = emitShuffle(word, lookUp(shuffle.from));
      packets.push_back(words);
    }
    Elements result(values);
    for (const auto &[delivered, received] : exchange.deliveries)
      for (auto [value, element] :
           llvm::zip(delivered, receive(received, delivered.size())))
        result[value] = element;
    return result;
  }

private:
  Elements gather(int packet) const {
    Elements elements;
    for (int value : exchange.packets[packet])
      elements.push_back(source[value]);
    return elements;
  }

  Elements receive(const WarpExchange::Choices &choices, size_t count) {
    if (choices.empty())
      return {};
    // What is only renamed is packed once, at the end.
    if (choices.size() == 1 && choices[0].packet < std::ssize(exchange.packets))
      return gather(choices[0].packet);
    return unpack(choose(choices), elementBits, count);
  }

  Words choose(const WarpExchange::Choices &choices) {
    Words chosen;
    for (auto [packet, lanes] : choices) {
      if (packets[packet].empty())
        packets[packet] = pack(emitter, gather(packet), elementBits);
      if (chosen.empty())
        chosen = packets[packet];
      else
        for (auto [word, other] : llvm::zip(chosen, packets[packet]))
          word = select(isAmong(lanes), other, word, kWordBits);
    }
    return chosen;
  }

  Integer bitOf(LaneMask lanes) { return Integer(int32_t(lanes)) >> lane & 1; }

  Integer isAmong(LaneMask lanes) {
    auto [entry, isNew] = memberships.try_emplace(lanes);
    if (isNew)
      entry->second = isEqual(bitOf(lanes), 1);
    return entry->second;
  }

  /// By XORs if the table is affine over GF(2), and otherwise bit by bit.
  Integer lookUp(const LaneTable &table) {
    auto [entry, isNew] = lookups.try_emplace(table);
    if (!isNew)
      return entry->second;
    SmallVector<int64_t> bases;
    for (int bit = 0; bit < kLaneBits; ++bit)
      bases.push_back(table[1 << bit] ^ table[0]);
    Swizzle linear = llvm::cantFail(Swizzle::fromBases(bases));
    if (llvm::all_of(llvm::seq(kWarpLanes), [&](int each) {
          return table[each] == (linear(each) ^ table[0]);
        }))
      return entry->second = applySwizzle(linear, lane) ^ table[0];
    for (int bit = 0; bit < kLaneBits; ++bit) {
      LaneMask lanes = 0;
      for (auto [each, from] : llvm::enumerate(table))
        lanes |= LaneMask(from >> bit & 1) << each;
      entry->second = entry->second | bitOf(lanes) << bit;
    }
    return entry->second;
  }

  Integer emitShuffle(Integer word, Integer from) {
    SmallVector<Value> operands;
    for (Integer operand : {Integer(-1), word, from, Integer(kWarpLanes - 1)})
      operands.push_back(operand.emit(emitter, kWordBits));
    return {emitter,
            NVVM::ShflOp::create(emitter, emitter.getI32Type(), operands[0],
                                 operands[1], operands[2], operands[3],
                                 NVVM::ShflKind::idx, UnitAttr())};
  }

  Emitter &emitter;
  const WarpExchange &exchange;
  Integer lane;
  ArrayRef<Element> source;
  int elementBits;
  /// Empty until first used.
  std::vector<Words> packets;
  std::map<LaneMask, Integer> memberships;
  std::map<LaneTable, Integer> lookups;
};

Elements emitThroughShared(Emitter &emitter, const Target &target,
                           const SharedExchange &exchange, Value scratch,
                           Integer thread, Elements elements) {
  int bits = exchange.scratch().elementBits;
  for (Element &element : elements)
    if (int within = element.shift % 8)
      element = {element.word >> within, element.shift - within};
  Type type = emitter.getIntegerType(bits);
  CopyOperands operands{{type, type}, {{scratch}, {scratch}}};
  operands.thread = thread;
  operands.registers = joinVector(emitter, pack(emitter, elements, bits));
  gpu::BarrierOp::create(emitter);
  emitPlan(emitter, target, exchange.store, operands);
  gpu::BarrierOp::create(emitter);
  operands.registers = nullptr;
  return unpack(
      splitVector(emitter, emitPlan(emitter, target, exchange.load, operands)),
      bits, exchange.load.paths.back().geometry.values);
}

struct ExchangeEmitter : AtomEmitter {
  llvm::Expected<Value> emit(Emitter &emitter,
                             const CopyToEmit &copy) const override {
    const auto &[op, target, transfer, operands, tma] = copy;
    ByRole<int64_t> values;
    for (Role role : kRoles)
      values[role] = transfer.operand(role).shard.values(transfer.shape);
    if (llvm::Error error =
            checkValuesPerThread(std::max(values.source, values.destination)))
      return error;
    llvm::Expected<Exchange> exchange = planExchange(transfer, target);
    if (!exchange)
      return exchange.takeError();

    Elements elements = unpack(splitVector(emitter, operands.registers),
                               transfer.source.elementBits, values.source);
    auto convertElements = [&] {
      elements = convert(emitter, target, elements, operands.elementType.source,
                         operands.elementType.destination);
    };
    bool convertsFirst = exchange->elementBits < transfer.source.elementBits;
    if (convertsFirst)
      convertElements();
    if (const auto *shared = std::get_if<SharedExchange>(&exchange->route)) {
      llvm::Expected<Value> scratch =
          emitWorkspace(emitter, op, target, mbarrierBytesOf(kernelOf(op)),
                        shared->scratchBytes);
      if (!scratch)
        return scratch.takeError();
      elements = emitThroughShared(emitter, target, *shared, *scratch,
                                   operands.thread, elements);
    } else {
      elements = WarpEmitter(emitter, std::get<WarpExchange>(exchange->route),
                             operands.thread, elements, exchange->elementBits)
                     .emit(values.destination);
    }
    if (!convertsFirst)
      convertElements();
    return joinVector(
        emitter, pack(emitter, elements, transfer.destination.elementBits));
  }
};

} // namespace

const AtomEmitter &tf::emitterForExchange() {
  static const ExchangeEmitter emitter;
  return emitter;
}
