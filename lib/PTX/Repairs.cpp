//===- Repairs.cpp - Swizzles and padding for a kernel's shared memory ----===//

#include "tf/PTX/Repairs.h"

#include "tf/Model/SwizzleSearch.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace tf;
using namespace tf::ptx;
using llvm::formatv;

namespace {

/// The search looks at this many requests of a transfer, and row pitches.
constexpr size_t kSampledRequests = 64, kMaxPitches = 6;

using AddressMap = llvm::function_ref<int64_t(int64_t)>;

/// Some bytes of a buffer, and every request that touches them.
struct Stretch {
  int64_t begin = INT64_MAX, end = 0;
  /// By transfer.
  std::map<size_t, std::vector<SharedRequest>> requests;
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
    stretch.requests[pattern.transfer].push_back(
        {pattern.access, pattern.operation, pattern.requests});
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
      : result(explanation.result), target(*result.target), stretch(stretch),
        isComplete(explanation.sharedPatternsAreComplete) {
    for (const auto &[transfer, requests] : stretch.requests) {
      const Figures *figures =
          leadingFigures(result.transfers[transfer].efficiency);
      bypassesL1 |= figures && (*figures)[Traffic::GlobalLoad] &&
                    (*figures)[Traffic::GlobalLoad]->bypassesL1;
      (figures && (*figures)[Traffic::SharedLoad] ? isRead : isWritten) = true;
      for (const SharedRequest &request : requests) {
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
        sample.emplace_back(requests[index]).times *= int64_t(step);
  }

  void run() {
    Counts before = count(sample, std::identity());
    if (before.wavefronts == before.idealWavefronts)
      return;
    addSwizzle();
    addPadding();
    for (auto &[order, repair] : found)
      result.transfers[std::get<0>(order)].repairs.push_back(std::move(repair));
  }

private:
  Counts count(llvm::ArrayRef<SharedRequest> requests, AddressMap map) const {
    Counts sum;
    for (SharedRequest request : requests) {
      forEachAddress(request.access, [&](int64_t &address) {
        address = stretch.begin + map(address - stretch.begin);
      });
      sum += countShared(target, request.access, request.operation) *
             request.times;
    }
    return sum;
  }

  void addSwizzle() {
    std::vector<SharedRequest> fromStart = sample;
    for (SharedRequest &request : fromStart)
      forEachAddress(request.access,
                     [&](int64_t &address) { address -= stretch.begin; });
    ByteSwizzle swizzle = searchSwizzle(target, fromStart, atomBytes);
    if (swizzle.bases.empty())
      return;
    int64_t size = stretch.end - stretch.begin, reach = 0;
    for (int64_t offset = 0; offset < size; offset += atomBytes)
      reach = std::max(reach, swizzle(offset) + atomBytes);
    std::string text =
        formatv("swizzle {0} by {1} on byte offsets", name, spell(swizzle, 1));
    if (elementBytes > 1)
      text += formatv(", which is {0} on elements of {1} B",
                      spell(swizzle, elementBytes), elementBytes);
    // cp.async.cg needs the halves of a sector to stay in one block.
    if (int half = target.sectorBytes / 2; !bypassesL1 || swizzle(half) == half)
      offer(text, swizzle, reach - size);
  }

  void addPadding() {
    llvm::SmallSetVector<int64_t, kMaxPitches> pitches;
    for (const SharedRequest &request : sample) {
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
    std::tuple<int64_t, double, int64_t, int64_t> best{INT64_MAX, 0, 1, 0};
    auto padded = [](int64_t pitch, int64_t pad) {
      return [=](int64_t offset) { return offset + offset / pitch * pad; };
    };
    for (int64_t pitch : pitches)
      for (int64_t pad = bypassesL1 ? target.sectorBytes.value : atomBytes;
           pad < std::min<int64_t>(pitch, target.wavefrontBytes()); pad *= 2)
        best = std::min(best, {count(sample, padded(pitch, pad)).wavefronts,
                               double(pad) / double(pitch), pitch, pad});
    auto [wavefronts, share, pitch, pad] = best;
    offer(formatv("pad {0} by {1} B after every {2} B", name, pad, pitch),
          padded(pitch, pad),
          llvm::divideCeilSigned(stretch.end - stretch.begin, pitch) * pad);
  }

  void offer(std::string summary, AddressMap map, int64_t extraBytes) {
    std::map<size_t, int64_t> saved;
    Counts after;
    int64_t saving = 0;
    for (const auto &[transfer, requests] : stretch.requests) {
      Counts counts = count(requests, map);
      after += counts;
      saving += saved[transfer] =
          count(requests, std::identity()).wavefronts - counts.wavefronts;
    }
    if (saving <= 0)
      return;
    if (after.wavefronts > after.idealWavefronts)
      summary += "; some conflicts remain at these widths";
    if (!isRead || !isWritten)
      summary += formatv("; nothing was seen to {0} it, and if wgmma or TMA "
                         "does, only their modes will do",
                         isRead ? "write" : "read");
    for (auto [transfer, wavefronts] : saved)
      if (wavefronts && leadingFigures(result.transfers[transfer].efficiency))
        found[{transfer, -saving, found.size()}] = {
            .kind = Repair::Kind::SharedLayout,
            .summary = summary,
            .instruction = result.transfers[transfer].instruction,
            .after = predict(result.transfers[transfer].efficiency, wavefronts),
            .sharedBytes = std::max<int64_t>(extraBytes, 0)};
  }

  Efficiency predict(const Efficiency &before, int64_t savedWavefronts) const {
    Figures figures = *leadingFigures(before);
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
  Stretch &stretch;
  bool isComplete;
  bool bypassesL1 = false, isRead = false, isWritten = false;
  int atomBytes = target.bankBytes, elementBytes = target.bankBytes;
  std::string name;
  std::vector<SharedRequest> sample;
  /// By transfer, then by falling saving.
  std::map<std::tuple<size_t, int64_t, size_t>, Repair> found;
};

} // namespace

void ptx::addRepairs(Explanation &explanation) {
  for (const SharedBuffer &buffer : explanation.sharedBuffers)
    for (Stretch &stretch : stretchesOf(buffer))
      StretchRepair(explanation, buffer, stretch).run();
}
