//===- Scratch.cpp - Exchanging registers through shared memory -----------===//

#include "ExchangeRoutes.h"

#include "PlanFigures.h"
#include "tf/Transfer/SharedLayoutSearch.h"

using namespace tf;

llvm::Expected<SharedExchange> tf::planThroughShared(const Transfer &transfer,
                                                     const Target &target,
                                                     int elementBits) {
  // Each element gets a byte, so that no two threads write halves of one.
  int bits = std::max(elementBits, 8);
  MemoryTile plain{
      {Layout::compact(transfer.shape)}, bits, target.wavefrontBytes()};
  auto useBy = [&](Role registers, Role memory) {
    SharedUse use{
        {.shape = transfer.shape, .blockThreads = transfer.blockThreads},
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
  return exchange;
}
