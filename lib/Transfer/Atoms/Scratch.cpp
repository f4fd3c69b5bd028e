//===- Scratch.cpp - Exchanging registers through shared memory -----------===//

#include "ExchangeRoutes.h"

#include "Figures/PlanFigures.h"
#include "tf/Support/Error.h"
#include "tf/Transfer/SharedLayoutSearch.h"

using namespace tf;

namespace {

/// `widthBytes` pins both accesses, unless it is 0.
llvm::Expected<SharedExchange> planAtWidth(const Transfer &transfer,
                                           const Target &target, int bits,
                                           int widthBytes) {
  MemoryTile plain{
      {Layout::compact(transfer.shape)}, bits, target.wavefrontBytes()};
  auto useBy = [&](Role registers, Role memory) {
    SharedUse use{{.shape = transfer.shape,
                   .blockThreads = transfer.blockThreads,
                   .widthBytes = widthBytes},
                  memory};
    use.transfer.operand(registers) = transfer.operand(registers);
    use.transfer.operand(registers).elementBits = bits;
    use.transfer.operand(memory) = {Space::Shared, bits, plain.layout,
                                    plain.alignBytes};
    return use;
  };
  std::array uses{useBy(Role::Source, Role::Destination),
                  useBy(Role::Destination, Role::Source)};
  llvm::Expected<SharedLayoutChoice> choice =
      searchSharedLayout(plain, uses, target, {.keepWidths = false});
  if (!choice)
    return choice.takeError();

  // The lowering swizzles offsets, so the base need not be on the period.
  choice->tile.alignBytes = plain.alignBytes;
  SharedExchange exchange{.scratchBytes = footprintBytes(choice->tile)};
  for (auto [use, plan] :
       llvm::zip_equal(uses, std::array{&exchange.store, &exchange.load})) {
    llvm::Expected<Transfer> placed = use.on(choice->tile);
    if (llvm::Error error = placed
                                ? planTransfer(*placed, target).moveInto(*plan)
                                : placed.takeError())
      return error;
    Traffic traffic =
        use.role == Role::Source ? Traffic::SharedLoad : Traffic::SharedStore;
    exchange.figures[traffic] =
        figuresOf(*plan, target, /*withSamples=*/false).best[traffic];
  }
  // Or ptxas would move loads past the exit of warps that store nothing later.
  exchange.load.paths.front().sides.source.keepApart = true;
  return exchange;
}

int64_t wavefrontsOf(const SharedExchange &exchange) {
  return exchange.figures[Traffic::SharedStore]->total.wavefronts +
         exchange.figures[Traffic::SharedLoad]->total.wavefronts;
}

} // namespace

llvm::Expected<SharedExchange> tf::planThroughShared(const Transfer &transfer,
                                                     const Target &target,
                                                     int elementBits) {
  // Each element gets a byte, so that no two threads write halves of one.
  int bits = std::max(elementBits, 8);
  if (int64_t bytes = sizeOf(transfer.shape) * bits / 8;
      bytes > target.sharedBytesPerBlock)
    return makeError(
        "the tile must pass through {0} B of shared memory, but a block has "
        "{1} B on {2}; convert it in parts",
        bytes, target.sharedBytesPerBlock.value, target.name);
  llvm::Expected<SharedExchange> best = planAtWidth(transfer, target, bits, 0);
  // Narrower accesses leave the swizzle more bits to clear conflicts with.
  for (int bytes = target.widestSharedBytes / 2;
       best && best->figures.wastedBytes(target) && bytes * 8 >= bits;
       bytes /= 2)
    if (auto narrow = llvm::expectedToOptional(
            planAtWidth(transfer, target, bits, bytes));
        narrow && wavefrontsOf(*narrow) < wavefrontsOf(*best))
      *best = std::move(*narrow);
  return best;
}
