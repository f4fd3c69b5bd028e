//===- Launch.h - The shape of a launch, and how one fails ----------------===//

#ifndef TF_PTX_LAUNCH_H
#define TF_PTX_LAUNCH_H

#include "tf/Model/Result.h"

namespace tf::ptx {

struct Dim3 {
  int64_t x = 1, y = 1, z = 1;

  int64_t count() const { return x * y * z; }
  /// The coordinates of a linear index, in which x runs fastest.
  Dim3 unflatten(int64_t index) const {
    return {index % x, index / x % y, index / x / y};
  }
  /// "(4,2,1)".
  std::string str() const;
  bool operator==(const Dim3 &) const = default;
};

/// One block that executes more warp instructions is taken to loop for ever.
inline constexpr int64_t kDefaultInstructionLimit = 50'000'000;

enum class Fault : uint8_t {
  /// The text is not PTX, or passes a limit of size.
  Syntax,
  UnknownInstruction,
  Misaligned,
  OutOfBounds,
  UnwrittenRead,
  /// Two threads touch one byte, one writes, and no barrier or flag orders
  /// them.
  Race,
  /// An access to what an asynchronous copy has in flight.
  NotWaitedFor,
  MissingProxyFence,
  /// An operand breaks its instruction's rules.
  IllegalOperand,
  Deadlock,
  Trap,
  InstructionLimit,
  /// One block touches more global memory than the check for races can follow.
  TooLargeToCheck
};

/// An error at one instruction. It prints as "file:line:column: text".
class KernelError : public llvm::ErrorInfo<KernelError> {
public:
  static char ID;

  KernelError(Fault fault, SourceLocation location, std::string text)
      : fault(fault), location(std::move(location)), text(std::move(text)) {}
  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  Fault fault;
  /// From `.loc`; with none, the line of the PTX.
  SourceLocation location;
  std::string text;
};

} // namespace tf::ptx

#endif // TF_PTX_LAUNCH_H
