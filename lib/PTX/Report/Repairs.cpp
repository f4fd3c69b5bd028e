//===- Repairs.cpp - Swizzles and padding for a kernel's shared memory ----===//

#include "tf/PTX/Repairs.h"

#include "tf/Model/SwizzleSearch.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>
#include <set>

using namespace tf;
using namespace tf::ptx;
using llvm::formatv;

namespace {

/// The search looks at this many requests of a transfer, and row pitches.
constexpr size_t kSampledRequests = 64, kMaxPitches = 6;

/// A repair must save this share of a transfer's wavefronts, and of those that
/// its buffer loses to conflicts.
constexpr int64_t kLeastGainPercent = 10;

using AddressMap = std::function<int64_t(int64_t)>;

/// Rows that start `pitchBytes` apart, of which the first bytes are used.
struct Rows {
  int64_t usedBytes, pitchBytes;

  AddressMap withPitch(int64_t newPitchBytes) const {
    return [=, old = pitchBytes](int64_t offset) {
      return offset / old * newPitchBytes + offset % old;
    };
  }
};

/// Another layout for some bytes of a buffer.
struct Candidate {
  std::string summary;
  /// Of offsets.
  AddressMap map;
  int64_t extraBytes = 0;
  /// Over all requests, and what each transfer saves.
  Counts after;
  std::map<size_t, int64_t> savedWavefronts;
};

/// Some bytes of a buffer, and every request that touches them.
struct Stretch {
  int64_t begin = INT64_MAX, end = 0;
  /// By transfer.
  std::map<size_t, std::vector<SharedPattern>> requests;
  /// The row pitches that wmma is given for it.
  std::set<int64_t> wmmaPitches;
};

template <typename Access, typename Visit>
void forEachAddress(Access &access, Visit visit) {
  for (int lane = 0; lane < kWarpLanes; ++lane)
    if (access.active >> lane & 1)
      visit(access.address[lane]);
}

/// Dynamic shared memory holds several arrays, which only the addresses of
/// their transfers tell apart.
std::vector<Stretch> stretchesOf(const SharedBuffer &buffer) {
  std::map<size_t, Stretch> byTransfer;
  for (const SharedPattern &pattern : buffer.patterns) {
    Stretch &stretch = byTransfer[pattern.transfer];
    stretch.requests[pattern.transfer].push_back(pattern);
    if (pattern.needsPitch)
      stretch.wmmaPitches.insert(pattern.access.address[1] -
                                 pattern.access.address[0]);
    forEachAddress(pattern.access, [&](int64_t address) {
      stretch.begin =
          std::min(stretch.begin, buffer.sizeBytes ? buffer.address : address);
      stretch.end = std::max({stretch.end, address + pattern.access.widthBytes,
                              buffer.address + buffer.sizeBytes});
    });
  }
  auto parts = llvm::to_vector<2>(
      llvm::make_pointer_range(llvm::make_second_range(byTransfer)));
  std::ranges::sort(parts, {}, &Stretch::begin);
  std::vector<Stretch> stretches;
  for (Stretch *part : parts) {
    if (stretches.empty() || stretches.back().end <= part->begin)
      stretches.push_back({part->begin});
    stretches.back().end = std::max(stretches.back().end, part->end);
    stretches.back().requests.merge(part->requests);
    stretches.back().wmmaPitches.merge(part->wmmaPitches);
  }
  return stretches;
}

std::string spell(const ByteSwizzle &swizzle, int elementBytes) {
  int dropped = int(llvm::Log2_32(elementBytes));
  if (const auto &parameters = swizzle.parameters)
    return formatv("Sw<{0},{1},{2}>", (*parameters)[0],
                   (*parameters)[1] - dropped, (*parameters)[2]);
  auto inElements = [&](int64_t basis) {
    return llvm::itostr(basis >> dropped);
  };
  return "Xor<" +
         llvm::join(llvm::map_range(llvm::drop_begin(swizzle.bases, dropped),
                                    inElements),
                    ",") +
         ">";
}

class StretchRepair {
public:
  StretchRepair(Explanation &explanation, const SharedBuffer &buffer,
                Stretch &stretch)
      : result(explanation.result), target(*result.target), buffer(buffer),
        stretch(stretch), isComplete(explanation.sharedPatternsAreComplete) {
    for (const auto &[transfer, requests] : stretch.requests) {
      const Figures *figures =
          leadingFigures(result.transfers[transfer].efficiency);
      bypassesL1 |= figures && (*figures)[Traffic::GlobalLoad] &&
                    (*figures)[Traffic::GlobalLoad]->bypassesL1;
      for (const SharedPattern &request : requests) {
        atomBytes = std::max(atomBytes, request.access.widthBytes);
        elementBytes = std::min(elementBytes, request.access.widthBytes);
      }
    }
    stretch.begin -= stretch.begin % atomBytes;
    name = "'" + buffer.name + "'";
    if (!buffer.sizeBytes)
      name = formatv("bytes {0} to {1} of {2}", stretch.begin - buffer.address,
                     stretch.end - buffer.address - 1, name);
    for (const auto &requests : llvm::make_second_range(stretch.requests))
      for (size_t step = requests.size() / kSampledRequests | 1, index = 0;
           index < requests.size(); index += step)
        sample.emplace_back(requests[index]).requests *= int64_t(step);
  }

  /// Offers the best layout, and any other only if it too ends all conflicts:
  /// two partial repairs would leave the reader to choose.
  void run() {
    if (Counts before = count(sample, std::identity());
        before.wavefronts == before.idealWavefronts)
      return;
    if (buffer.fixedFrom < stretch.end)
      return explainFixedLayout();
    std::optional<Rows> padding = findPadding();
    if (!stretch.wmmaPitches.empty()) {
      addWmmaPitch(padding);
    } else if (padding) {
      addSwizzle(padding);
      addPitch({*padding});
      addSwizzle(std::nullopt);
    } else {
      addSwizzle(std::nullopt);
      addPitch(guessRows());
    }
    auto best = std::ranges::min_element(
        candidates, {}, [](const Candidate &c) { return c.after.wavefronts; });
    if (best == candidates.end())
      return;
    offer(*best);
    for (const Candidate &other : llvm::make_range(best + 1, candidates.end()))
      if (!padding && other.after.wavefronts <= other.after.idealWavefronts)
        offer(other);
  }

private:
  SharedRequest moved(const SharedPattern &pattern, const AddressMap &map,
                      int64_t base) const {
    SharedRequest request{pattern.access, pattern.operation, pattern.requests};
    forEachAddress(request.access, [&](int64_t &address) {
      address = base + map(address - stretch.begin);
    });
    return request;
  }

  Counts count(llvm::ArrayRef<SharedPattern> patterns,
               const AddressMap &map) const {
    Counts sum;
    for (const SharedPattern &pattern : patterns) {
      SharedRequest request = moved(pattern, map, stretch.begin);
      std::optional<AsyncRequest> copy = pattern.asyncCopy;
      if (copy)
        copy->destination = request.access;
      sum += (copy ? countAsyncDestination(target, *copy)
                   : countShared(target, request.access, request.operation)) *
             request.times;
    }
    return sum;
  }

  void explainFixedLayout() {
    for (const auto &[transfer, requests] : stretch.requests)
      if (Counts counts = count(requests, std::identity());
          counts.wavefronts > counts.idealWavefronts)
        result.transfers[transfer].notes.push_back(
            formatv("no other layout is offered, since {0} may touch {1} and "
                    "might not follow it",
                    buffer.fixedBy, name));
  }

  /// The rows of a buffer that is padded already: a power of two of bytes in
  /// each, and then fewer that nothing touches.
  std::optional<Rows> findPadding() const {
    if (!isComplete || stretch.end - stretch.begin > target.sharedBytesPerBlock)
      return std::nullopt;
    llvm::BitVector touched(stretch.end - stretch.begin);
    for (const auto &requests : llvm::make_second_range(stretch.requests))
      for (const SharedPattern &request : requests)
        forEachAddress(request.access, [&](int64_t address) {
          touched.set(address - stretch.begin,
                      address - stretch.begin + request.access.widthBytes);
        });
    int used = touched.find_first_unset();
    if (used < target.sectorBytes || !llvm::isPowerOf2_32(used))
      return std::nullopt;
    int pitch = touched.find_next(used);
    if (pitch < 0 || pitch >= 2 * used || pitch % atomBytes ||
        llvm::any_of(
            touched.set_bits(),
            [&](int offset) { return offset % pitch >= used; }))
      return std::nullopt;
    return Rows{used, pitch};
  }

  /// The distances between lanes that meet in a bank, and a wavefront's bytes.
  llvm::SmallVector<Rows> guessRows() const {
    llvm::SmallSetVector<int64_t, kMaxPitches> pitches;
    for (const SharedPattern &request : sample) {
      std::optional<int64_t> last;
      if (Counts counts = count(request, std::identity());
          counts.wavefronts > counts.idealWavefronts)
        forEachAddress(request.access, [&](int64_t address) {
          int64_t pitch = std::abs(address - last.value_or(address));
          last = address;
          if (pitch >= target.sectorBytes && pitch % atomBytes == 0 &&
              pitches.size() + 1 < kMaxPitches)
            pitches.insert(pitch);
        });
    }
    pitches.insert(target.wavefrontBytes());
    return llvm::map_to_vector(
        pitches, [](int64_t pitch) { return Rows{pitch, pitch}; });
  }

  /// With `padding`, that is dropped first.
  void addSwizzle(std::optional<Rows> padding) {
    AddressMap unpad = std::identity();
    if (padding)
      unpad = padding->withPitch(padding->usedBytes);
    ByteSwizzle swizzle =
        searchSwizzle(target,
                      llvm::map_to_vector<1>(sample,
                                             [&](const SharedPattern &pattern) {
                                               return moved(pattern, unpad, 0);
                                             }),
                      atomBytes);
    // cp.async.cg needs the halves of a sector to stay in one block.
    if (int half = target.sectorBytes / 2;
        swizzle.bases.empty() || (bypassesL1 && swizzle(half) != half))
      return;
    std::string text =
        padding ? formatv("drop the padding of {0}, for rows of {1} B in place "
                          "of {2}, and swizzle it",
                          name, padding->usedBytes, padding->pitchBytes)
                      .str()
                : "swizzle " + name;
    text += formatv(" by {0} on byte offsets", spell(swizzle, 1));
    if (elementBytes > 1)
      text += formatv(", which is {0} on elements of {1} B",
                      spell(swizzle, elementBytes), elementBytes);
    int64_t size = stretch.end - stretch.begin, reach = 0;
    for (int64_t offset = 0, end = unpad(size); offset < end;
         offset += atomBytes)
      reach = std::max(reach, swizzle(offset) + atomBytes);
    add({text, [=](int64_t offset) { return swizzle(unpad(offset)); },
         reach - size});
  }

  /// The best padding, or none, after the used bytes of any of these rows.
  void addPitch(llvm::ArrayRef<Rows> choices) {
    std::tuple<int64_t, double, size_t, int64_t> best{INT64_MAX, 0, 0, 0};
    int64_t leastPad = bypassesL1 ? target.sectorBytes.value : atomBytes;
    for (auto [index, rows] : llvm::enumerate(choices))
      for (int64_t pad = 0;
           pad < std::min<int64_t>(rows.usedBytes, target.wavefrontBytes());
           pad = std::max(2 * pad, leastPad))
        best = std::min(
            best,
            {count(sample, rows.withPitch(rows.usedBytes + pad)).wavefronts,
             double(pad) / double(rows.usedBytes), index, pad});
    auto [wavefronts, share, index, pad] = best;
    const Rows &rows = choices[index];
    add({rows.usedBytes == rows.pitchBytes
             ? formatv("pad {0} by {1} B after every {2} B", name, pad,
                       rows.usedBytes)
                   .str()
             : formatv("give the rows of {0} a pitch of {1} B in place of {2}",
                       name, rows.usedBytes + pad, rows.pitchBytes)
                   .str(),
         rows.withPitch(rows.usedBytes + pad),
         llvm::divideCeilSigned(stretch.end - stretch.begin, rows.pitchBytes) *
             (rows.usedBytes + pad - rows.pitchBytes)});
  }

  /// wmma takes a pitch as an operand, and can follow nothing else.
  void addWmmaPitch(std::optional<Rows> padding) {
    int64_t pitch = *stretch.wmmaPitches.begin();
    if (stretch.wmmaPitches.size() == 1 && pitch > 0)
      addPitch(padding && padding->pitchBytes == pitch ? *padding
                                                       : Rows{pitch, pitch});
  }

  /// Keeps the layout if it gains enough.
  void add(Candidate candidate) {
    Counts before;
    bool helpsOne = false;
    for (const auto &[transfer, requests] : stretch.requests) {
      Counts now = count(requests, std::identity()),
             then = count(requests, candidate.map);
      before += now;
      candidate.after += then;
      int64_t saved = now.wavefronts - then.wavefronts;
      if (isMuchOf(std::abs(saved), now.wavefronts)) {
        candidate.savedWavefronts[transfer] = saved;
        helpsOne |= saved > 0;
      }
    }
    if (helpsOne && isMuchOf(before.wavefronts - candidate.after.wavefronts,
                             before.wavefronts - before.idealWavefronts))
      candidates.push_back(std::move(candidate));
  }

  static bool isMuchOf(int64_t part, int64_t whole) {
    return part > 0 && Ratio{part, whole} >= Ratio{kLeastGainPercent, 100};
  }

  void offer(const Candidate &candidate) {
    std::string summary = candidate.summary;
    if (candidate.after.wavefronts > candidate.after.idealWavefronts)
      summary += "; some conflicts remain at these widths";
    for (auto [index, wavefronts] : candidate.savedWavefronts)
      if (TransferResult &transfer = result.transfers[index];
          leadingFigures(transfer.efficiency))
        transfer.repairs.push_back(
            {.kind = Repair::Kind::SharedLayout,
             .summary = summary,
             .instruction = transfer.instruction,
             .after = predict(index, candidate.map, wavefronts),
             .sharedBytes = std::max<int64_t>(candidate.extraBytes, 0)});
  }

  /// What the source of cp.async.cg fetches depends on its destination.
  Counts countSources(size_t transfer, const AddressMap &map) const {
    Counts sum;
    for (const SharedPattern &pattern : stretch.requests.at(transfer)) {
      const std::optional<AsyncRequest> &copy = pattern.asyncCopy;
      if (!copy || !copy->bypassesL1)
        continue;
      LaneAccess from = copy->source,
                 to = moved(pattern, map, stretch.begin).access;
      to.active = from.active &= ~copy->zeroed;
      if (from.active)
        sum += countBypassingCopy(target, from, to) * pattern.requests;
    }
    return sum;
  }

  Efficiency predict(size_t transfer, const AddressMap &map,
                     int64_t savedWavefronts) const {
    const Efficiency &before = result.transfers[transfer].efficiency;
    Figures figures = *leadingFigures(before);
    if (auto &source = figures[Traffic::GlobalLoad]) {
      Counts now = countSources(transfer, std::identity()),
             then = countSources(transfer, map);
      source->total.sectors += then.sectors - now.sectors;
      source->total.fetchedSectors += then.fetchedSectors - now.fetchedSectors;
    }
    for (Traffic traffic : kAllTraffic)
      if (figures[traffic] && !isGlobal(traffic))
        figures[traffic]->total.wavefronts -= savedWavefronts;
    if (const auto *estimate = std::get_if<Estimate>(&before))
      return Estimate{figures, estimate->reason};
    if (!isComplete)
      return Estimate{figures, "there were too many distinct requests to keep"};
    return Exact{figures};
  }

  Result &result;
  const Target &target;
  const SharedBuffer &buffer;
  Stretch &stretch;
  bool isComplete;
  bool bypassesL1 = false;
  int atomBytes = target.bankBytes, elementBytes = target.bankBytes;
  std::string name;
  std::vector<SharedPattern> sample;
  std::vector<Candidate> candidates;
};

} // namespace

void ptx::addRepairs(Explanation &explanation) {
  for (const SharedBuffer &buffer : explanation.sharedBuffers)
    for (Stretch &stretch : stretchesOf(buffer))
      StretchRepair(explanation, buffer, stretch).run();
}
