//===- Elements.cpp - A thread's elements, as bits of its registers -------===//

#include "Elements.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tf;

namespace {

constexpr int kWordBytes = kWordBits / 8;

struct Byte {
  Integer word;
  int index;
};

/// Byte i of the result is byte `picks[i]` of the eight in `low` and `high`.
Integer permute(Emitter &emitter, Integer low, Integer high,
                ArrayRef<int> picks) {
  int64_t selector = 0;
  for (auto [place, pick] : llvm::enumerate(picks))
    selector |= pick << 4 * place;
  SmallVector<Value> operands;
  for (Integer operand : {low, high, Integer(selector)})
    operands.push_back(operand.emit(emitter, kWordBits));
  return {emitter, LLVM::CallIntrinsicOp::create(
                       emitter, emitter.getI32Type(),
                       emitter.getStringAttr("llvm.nvvm.prmt"), operands)
                       .getResult(0)};
}

bool isSame(Integer one, Integer other) {
  return one.value() == other.value() && one.constant() == other.constant();
}

Integer gatherBytes(Emitter &emitter, ArrayRef<Byte> bytes) {
  SmallVector<Integer, kWordBytes> sources;
  SmallVector<int, kWordBytes> picks;
  for (const Byte &byte : bytes) {
    size_t source =
        llvm::find_if(sources,
                      [&](Integer known) { return isSame(known, byte.word); }) -
        sources.begin();
    if (source == sources.size())
      sources.push_back(byte.word);
    picks.push_back(source * kWordBytes + byte.index);
  }
  if (llvm::equal(picks, llvm::seq<int>(picks.size())))
    return sources.front();
  if (sources.size() <= 2)
    return permute(emitter, sources.front(), sources.back(), picks);

  // Each pair takes its neighbours along, which the next word of a
  // transposition wants: a 4x4 block then costs 8 instructions, not 12.
  SmallVector<Byte, kWordBytes> paired;
  for (size_t i = 0; i < bytes.size(); i += 2) {
    if (i + 1 == bytes.size()) {
      paired.push_back(bytes[i]);
      break;
    }
    const Byte &one = bytes[i], &other = bytes[i + 1];
    int first = one.index & ~1, second = kWordBytes + (other.index & ~1);
    Integer mixed = permute(emitter, one.word, other.word,
                            {first, first + 1, second, second + 1});
    paired.append({{mixed, one.index & 1}, {mixed, 2 + (other.index & 1)}});
  }
  return gatherBytes(emitter, paired);
}

Byte joinNibbles(ArrayRef<Element> pair) {
  const Element &low = pair.front(), &high = pair.back();
  if (low.shift % 8 == 0 && (pair.size() == 1 || (isSame(low.word, high.word) &&
                                                  high.shift == low.shift + 4)))
    return {low.word, low.shift / 8};
  Integer lower = low.word >> low.shift & 0xf;
  return {lower | (high.word >> high.shift) << 4, 0};
}

} // namespace

Elements tf::unpack(ArrayRef<Integer> words, int elementBits, size_t count) {
  Elements elements;
  for (size_t bit = 0; bit < count * elementBits; bit += elementBits)
    elements.push_back(
        {words[bit / kWordBits], int(bit % kWordBits),
         elementBits > kWordBits ? words[bit / kWordBits + 1] : 0});
  return elements;
}

Words tf::pack(Emitter &emitter, ArrayRef<Element> elements, int elementBits) {
  SmallVector<Byte> bytes;
  for (size_t i = 0; i < elements.size(); i += elementBits < 8 ? 2 : 1) {
    const Element &element = elements[i];
    if (elementBits < 8)
      bytes.push_back(joinNibbles(elements.drop_front(i).take_front(2)));
    for (int byte = 0; byte < elementBits / 8; ++byte)
      bytes.push_back({byte < kWordBytes ? element.word : element.high,
                       element.shift / 8 + byte % kWordBytes});
  }
  Words words;
  for (size_t i = 0; i < bytes.size(); i += kWordBytes)
    words.push_back(gatherBytes(
        emitter, ArrayRef(bytes).drop_front(i).take_front(kWordBytes)));
  return words;
}

Words tf::splitVector(Emitter &emitter, Value vector) {
  Words words(cast<VectorType>(vector.getType()).getNumElements());
  // Words that were only just joined need no extracting.
  SmallVector<bool> found(words.size());
  for (Value rest = vector;
       auto insert = rest.getDefiningOp<LLVM::InsertElementOp>();
       rest = insert.getVector()) {
    APInt position;
    if (!matchPattern(insert.getPosition(), m_ConstantInt(&position)))
      break;
    if (!std::exchange(found[position.getZExtValue()], true))
      words[position.getZExtValue()] = {emitter, insert.getValue()};
  }
  for (auto [index, word] : llvm::enumerate(words))
    if (!found[index])
      word = {emitter, LLVM::ExtractElementOp::create(
                           emitter, vector, Integer(index).emit(emitter, 32))};
  return words;
}

Value tf::joinVector(Emitter &emitter, ArrayRef<Integer> words) {
  Value vector = LLVM::PoisonOp::create(
      emitter, VectorType::get(words.size(), emitter.getI32Type()));
  for (auto [index, word] : llvm::enumerate(words)) {
    Value element = word.emit(emitter, kWordBits);
    vector = LLVM::InsertElementOp::create(emitter, vector, element,
                                           Integer(index).emit(emitter, 32));
  }
  return vector;
}
