//===- AddressForms.cpp - What an assembler can prove of addresses --------===//

#include "AddressForms.h"

#include <set>

using namespace tf;
using namespace tf::ptx;

Dominators::Dominators(const Program &program)
    : entered(program.blocks.size()), size(program.blocks.size(), 1) {
  // Back edges change nothing, and all others lead forward.
  std::vector<llvm::SmallVector<uint32_t, 2>> predecessors(size.size());
  for (uint32_t block = 0; block < size.size(); ++block)
    if (const Op &last = program.terminator(block); last.kind == Op::Branch)
      for (uint32_t target : last.targets)
        if (target > block)
          predecessors[target].push_back(block);
  // A block's parent in the tree is the nearest common ancestor of its
  // predecessors. Raising the latest of them until one is left passes each
  // ancestor once, however many there are.
  std::vector<uint32_t> parent(size.size(), 0);
  for (uint32_t block = 1; block < size.size(); ++block) {
    std::set<uint32_t> open(predecessors[block].begin(),
                            predecessors[block].end());
    while (open.size() > 1)
      open.insert(parent[open.extract(std::prev(open.end())).value()]);
    parent[block] = open.empty() ? 0 : *open.begin();
  }
  for (uint32_t block = size.size(); --block;)
    size[parent[block]] += size[block];
  std::vector<uint32_t> used(size.size(), 1);
  for (uint32_t block = 1; block < size.size(); ++block) {
    entered[block] = entered[parent[block]] + used[parent[block]];
    used[parent[block]] += size[block];
  }
}

namespace {

constexpr int kAllBits = 64;

/// The trailing zeros of a result, from those of its sources and, for a shift,
/// its amount if that is constant.
int alignBitsOf(const Op &op, llvm::ArrayRef<int> bits,
                std::optional<uint64_t> amount, bool thorough) {
  switch (op.kind == Op::Compute ? op.algebra : Algebra::None) {
  case Algebra::Copy:
    return bits[0];
  // ptxas loses the alignment of a signed remainder, which ends in a
  // difference.
  case Algebra::Subtract:
    return thorough || amount ? std::min(bits[0], bits[1]) : 0;
  case Algebra::Add:
  case Algebra::Or:
  case Algebra::Xor:
  case Algebra::Select:
    return std::min(bits[0], bits[1]);
  case Algebra::MultiplyAdd:
    return std::min(bits[0] + bits[1], bits[2]);
  case Algebra::And:
    return std::max(bits[0], bits[1]);
  case Algebra::ShiftLeft:
    return std::min<int>(bits[0] + amount.value_or(0) % kAllBits, kAllBits);
  case Algebra::ShiftRight:
    return thorough && amount
               ? std::max<int>(bits[0] - int(*amount % kAllBits), 0)
               : 0;
  default:
    return 0;
  }
}

/// What a source is multiplied by, if the op is linear. `amount` is its second
/// source, if that is constant.
std::optional<uint64_t> factorOf(const Op &op, size_t source,
                                 std::optional<uint64_t> amount) {
  switch (op.algebra) {
  case Algebra::Copy:
  case Algebra::Add:
    return 1;
  case Algebra::Subtract:
    return source ? -1 : 1;
  case Algebra::MultiplyAdd:
    return source == 2 ? 1 : amount;
  case Algebra::ShiftLeft:
    return amount ? std::optional(uint64_t{1} << *amount % kAllBits)
                  : std::nullopt;
  default:
    return std::nullopt;
  }
}

/// The trailing zeros that each register has wherever it is read.
std::vector<int> findRegisterAlignments(const Program &program, bool thorough) {
  // Real kernels settle in a few rounds.
  constexpr int kMaxRounds = 64;
  llvm::DenseMap<Reg, uint64_t> constants(program.constants.begin(),
                                          program.constants.end());
  std::vector<int> alignBits(program.registerCount, 0);
  for (auto [reg, value] : program.constants)
    alignBits[reg] = std::countr_zero(value);
  for (const Op &op : program.ops)
    for (Reg result : op.results)
      alignBits[result] = kAllBits;
  for (int round = 0; round < kMaxRounds; ++round) {
    bool changed = false;
    for (const Op &op : program.ops) {
      llvm::SmallVector<int> bits;
      for (Reg source : op.sources)
        bits.push_back(alignBits[source]);
      auto amount = op.sources.size() == 2 ? constants.find(op.sources[1])
                                           : constants.end();
      int found =
          alignBitsOf(op, bits,
                      amount == constants.end() ? std::nullopt
                                                : std::optional(amount->second),
                      thorough);
      for (Reg result : op.results) {
        changed |= found < alignBits[result];
        alignBits[result] = std::min(alignBits[result], found);
      }
    }
    if (!changed)
      return alignBits;
  }
  return std::vector<int>(program.registerCount, 0);
}

/// Numbers values in one pass over the blocks.
class Numbering {
public:
  Numbering(const Program &program, const Dominators &dominators, bool thorough)
      : program(program), dominators(dominators), thorough(thorough),
        registerAlignBits(findRegisterAlignments(program, thorough)),
        held(program.registerCount), forms(program.accesses.size()) {
    for (auto [reg, value] : program.constants)
      held[reg] = {Form{0, value}, 0};
    // ptxas sees how a variable is aligned, but not how far it is from better.
    for (auto [reg, address] : program.sharedAddresses)
      if (!thorough && address % kVectorBytes)
        held[reg] = {newSymbol(reg), 0};
    for (auto [reg, special] : program.specials)
      held[reg] = {newSymbol(reg), 0};
  }

  std::vector<AddressForm> run() {
    for (block = 0; block < program.blocks.size(); ++block) {
      if (program.blocks[block].header == int(block))
        enterLoop();
      for (const Op &op : program.opsOf(block))
        visit(op);
      if (program.blocks[block].latch == int(block))
        leaveLoop();
    }
    for (AddressForm &form : forms)
      form.strideBytes =
          strideOf(values[form.base], program.blocks[form.block]);
    return std::move(forms);
  }

private:
  struct Form {
    uint32_t base = 0;
    uint64_t offset = 0;
  };
  /// Numbers of values, each with its factor. Number 0 stands for 1.
  using Sum = llvm::SmallVector<std::pair<uint32_t, uint64_t>, 2>;
  struct Value {
    int alignBits;
    /// The latest block whose running it depends on.
    uint32_t born;
    /// If nonzero, it is `scale` times this loop variable plus an invariant.
    uint32_t induction = 0;
    uint64_t scale = 1;
    /// Of a loop variable: what each trip adds.
    std::optional<uint64_t> step;
    /// Set by a thorough prover, where the value is a short sum of others.
    std::optional<Sum> sum;
  };
  struct Held {
    std::optional<Form> form;
    uint32_t block = 0;
  };

  Form newSymbol(Reg reg) {
    values.push_back({registerAlignBits[reg], block});
    return {uint32_t(values.size() - 1)};
  }

  Form read(Reg reg) {
    Held &entry = held[reg];
    if (!entry.form || !dominators.dominates(entry.block, block))
      entry = {newSymbol(reg), block};
    return *entry.form;
  }

  void enterLoop() {
    llvm::SmallVector<std::pair<Reg, uint32_t>> &carried = loops.emplace_back();
    size_t firstNew = values.size();
    for (int inside = block; inside <= program.blocks[block].latch; ++inside)
      for (const Op &op : program.opsOf(inside))
        for (Reg reg : op.results)
          if (held[reg].form && held[reg].form->base < firstNew) {
            Form symbol = newSymbol(reg);
            values.back().induction = symbol.base;
            held[reg] = {symbol, block};
            carried.emplace_back(reg, symbol.base);
          }
  }

  void leaveLoop() {
    if (loops.empty())
      return;
    for (auto [reg, symbol] : loops.pop_back_val())
      if (Form last = read(reg); last.base == symbol)
        values[symbol].step = last.offset;
  }

  std::optional<int64_t> strideOf(const Value &value,
                                  const BasicBlock &where) const {
    if (where.header < 0)
      return std::nullopt;
    if (int(value.born) < where.header)
      return 0;
    const Value &variable = values[value.induction];
    if (!variable.step || int(variable.born) != where.header)
      return std::nullopt;
    return int32_t(*variable.step * value.scale);
  }

  void visit(const Op &op) {
    Form guard = read(op.guard);
    bool isGuarded = guard.base || bool(guard.offset & 1) == op.guardNegated;
    llvm::SmallVector<Form, 4> sources;
    for (Reg source : op.sources)
      sources.push_back(read(source));
    if (op.kind == Op::Memory) {
      const Access &access = program.accesses[op.access];
      uint64_t offset = sources[0].offset += access.offsetBytes;
      bool isWide = access.mayTouch(Space::Global);
      forms[op.access] = {sources[0].base,
                          isWide ? int64_t(offset) : int32_t(offset),
                          values[sources[0].base].alignBits, block, isGuarded};
    }
    bool readsParameter = op.kind == Op::Memory &&
                          program.accesses[op.access].space == Space::Param;
    bool isPure = !isGuarded && op.results.size() == 1 &&
                  (op.kind == Op::Compute || readsParameter);
    for (Reg result : op.results)
      held[result] = {!isPure          ? newSymbol(result)
                      : readsParameter ? number(op, sources)
                                       : evaluate(op, sources),
                      block};
  }

  static uint64_t fold(const Op &op, llvm::ArrayRef<Form> sources) {
    Op copy = op;
    llvm::SmallVector<Lanes, 4> registers(sources.size() + 1);
    for (auto [index, source] : llvm::enumerate(sources)) {
      registers[index].fill(source.offset);
      copy.sources[index] = index;
    }
    op.compute(copy, registers.data(), registers.back().data());
    return registers.back()[0];
  }

  /// Moves constants out of an op where that keeps its value.
  Form evaluate(const Op &op, llvm::MutableArrayRef<Form> s) {
    if (llvm::all_of(s, [](Form form) { return !form.base; }))
      return {0, fold(op, s)};
    bool commutes = llvm::is_contained(
        {Algebra::Add, Algebra::Or, Algebra::MultiplyAdd}, op.algebra);
    if (commutes && !s[0].base)
      std::swap(s[0], s[1]);
    bool widens = widensItsSources(op);
    bool isConstant = s.size() > 1 && !s[1].base;
    uint64_t peeled = 0;
    auto peel = [&](Form &form, uint64_t factor) {
      peeled += std::exchange(form.offset, 0) * factor;
    };
    if (op.algebra == Algebra::Copy && op.mode.type.bits == kAllBits)
      return s[0];
    if (isConstant && op.algebra == Algebra::Subtract)
      return {s[0].base, s[0].offset - s[1].offset};
    if (isConstant && (op.algebra == Algebra::Add ||
                       (op.algebra == Algebra::Or &&
                        llvm::bit_width(s[1].offset) <= alignBits(s[0]))))
      return {s[0].base, s[0].offset + s[1].offset};
    if (op.algebra == Algebra::Add && thorough) {
      peel(s[0], 1);
      peel(s[1], 1);
    } else if (op.algebra == Algebra::ShiftLeft && isConstant) {
      peel(s[0], uint64_t{1} << s[1].offset % kAllBits);
    } else if (op.algebra == Algebra::MultiplyAdd) {
      if (isConstant &&
          (!widens || (thorough && llvm::bit_width(s[0].offset) <=
                                       values[s[0].base].alignBits)))
        peel(s[0], s[1].offset);
      if (!s[2].base || thorough)
        peel(s[2], 1);
    }
    return {number(op, s).base, peeled};
  }

  /// A sum that wraps in the narrow type does not wrap in the wide one.
  bool widensItsSources(const Op &op) const {
    return program.origins[op.origin].instruction->opcode.contains("wide");
  }

  int alignBits(Form form) const {
    return std::min(values[form.base].alignBits, std::countr_zero(form.offset));
  }

  Form number(const Op &op, llvm::ArrayRef<Form> sources) {
    std::vector<uint64_t> key = {reinterpret_cast<uintptr_t>(op.compute),
                                 op.mode.mask, op.mode.signBit, op.mode.option,
                                 op.algebra == Algebra::Real ? op.origin : 0};
    llvm::SmallVector<int> bits;
    uint32_t born = 0;
    for (Form source : sources) {
      key.insert(key.end(), {source.base, source.offset});
      bits.push_back(alignBits(source));
      born = std::max(born, values[source.base].born);
    }
    auto [entry, isNew] = numbers.try_emplace(std::move(key), values.size());
    if (isNew) {
      auto amount = sources.size() > 1 && !sources[1].base
                        ? std::optional(sources[1].offset)
                        : std::nullopt;
      Value value{alignBitsOf(op, bits, amount, thorough), born};
      followInduction(op, sources, amount, value);
      if (thorough)
        collectTerms(op, sources, amount, value);
      values.push_back(value);
    }
    return {entry->second};
  }

  /// Finds that 3 * t + 5 * t is a multiple of 8.
  void collectTerms(const Op &op, llvm::ArrayRef<Form> sources,
                    std::optional<uint64_t> amount, Value &result) const {
    constexpr size_t kMaxTerms = 8;
    std::map<uint32_t, uint64_t> factors;
    for (auto [index, source] : llvm::enumerate(sources)) {
      bool isAmount = index == 1 && op.algebra != Algebra::Add &&
                      op.algebra != Algebra::Subtract;
      if (isAmount)
        continue;
      std::optional<uint64_t> factor = factorOf(op, index, amount);
      if (!factor)
        return;
      factors[0] += source.offset * *factor;
      if (source.base)
        for (auto [term, times] :
             values[source.base].sum.value_or(Sum{{source.base, 1}}))
          factors[term] += times * *factor;
    }
    if (factors.empty() || factors.size() > kMaxTerms)
      return;
    int bits = kAllBits;
    for (auto [term, times] : factors)
      bits = std::min(bits, std::countr_zero(times) +
                                (term ? values[term].alignBits : 0));
    result.alignBits = std::max(result.alignBits, bits);
    result.sum.emplace(factors.begin(), factors.end());
  }

  void followInduction(const Op &op, llvm::ArrayRef<Form> sources,
                       std::optional<uint64_t> amount, Value &result) const {
    for (auto [index, source] : llvm::enumerate(sources)) {
      const Value &from = values[source.base];
      if (!from.induction || from.born != result.born)
        continue;
      uint64_t factor = factorOf(op, index, amount).value_or(0);
      result.induction = factor ? from.induction : 0;
      result.scale = from.scale * factor;
    }
  }

  const Program &program;
  const Dominators &dominators;
  bool thorough;
  std::vector<int> registerAlignBits;
  uint32_t block = 0;
  std::vector<Value> values = {{kAllBits, 0}};
  std::vector<Held> held;
  std::map<std::vector<uint64_t>, uint32_t> numbers;
  /// For each open loop, the registers that it changes and their symbols.
  llvm::SmallVector<llvm::SmallVector<std::pair<Reg, uint32_t>>> loops;
  std::vector<AddressForm> forms;
};

} // namespace

std::vector<AddressForm> ptx::findAddressForms(const Program &program,
                                               const Dominators &dominators,
                                               bool thorough) {
  return Numbering(program, dominators, thorough).run();
}
