//===- Module.h - PTX text, read ------------------------------------------===//
//
// The reader knows PTX's grammar and none of its instructions, so it reads
// modules of any version. Names point into the text, which must outlive them.
//
//===----------------------------------------------------------------------===//

#ifndef TF_PTX_MODULE_H
#define TF_PTX_MODULE_H

#include "tf/PTX/Launch.h"
#include "llvm/ADT/DenseMap.h"

#include <map>

namespace tf::ptx {

inline constexpr size_t kMaxTextBytes = size_t{256} << 20;
/// Of braces, expressions, inlining, calls and loops, each.
inline constexpr int kMaxNesting = 128;

enum class Space : uint8_t {
  Generic,
  Shared,
  Local,
  Param,
  Const,
  Global,
  Register,
  /// The tensor cores' own memory, which has no variables.
  Tensor
};

/// A fundamental type such as `.u32` or `.bf16x2`.
struct Type {
  enum Class : uint8_t {
    Bits,
    Unsigned,
    Signed,
    Predicate,
    F64,
    F32,
    TF32,
    F16,
    BF16,
    E4M3,
    E5M2,
    E2M1
  };
  Class kind = Bits;
  /// Of the whole value, both halves of a pair included.
  uint8_t bits = 0;
  bool isPair = false;

  /// From its name, without the dot.
  static std::optional<Type> parse(llvm::StringRef name);
  bool isFloat() const { return kind >= F64; }
  bool isSigned() const { return kind == Signed; }
  int bytes() const { return (bits + 7) / 8; }
};

struct Operand {
  enum Kind : uint8_t {
    /// `name` plus `value`.
    Name,
    Integer,
    /// `value` has the bits of a float or of a double.
    Single,
    Double,
    /// The `elements` of `[a+4, b]`, `{a, b}`, `(a, b)` and `a|b`.
    Address,
    Vector,
    List,
    Pair
  };
  Kind kind = Integer;
  bool negated = false;
  llvm::StringRef name;
  uint64_t value = 0;
  std::vector<Operand> elements;

  /// A constant's bits as an operand of this type.
  uint64_t bitsAs(Type type) const;
};

struct Variable {
  llvm::StringRef name;
  Space space = Space::Register;
  Type type;
  llvm::StringRef typeName;
  int64_t alignBytes = 1;
  /// 0 for `name[]` with no initializer.
  int64_t sizeBytes = 0;
  bool isArray = false;
  /// Declared with `.ptr`.
  bool isPointer = false;
  /// The N of `%r<N>`; 0 for a single name.
  int64_t rangeCount = 0;
  /// Flattened.
  std::vector<Operand> initializer;
};

/// One `.loc`.
struct Position {
  int file = 0, line = 0, column = 0;
  /// The position of the call that it was inlined into, or -1.
  int inlinedAt = -1;
};

struct Instruction {
  /// With its modifiers: "ld.global.v4.b32".
  llvm::StringRef opcode;
  /// The predicate's name, or empty.
  llvm::StringRef guard;
  bool guardNegated = false;
  std::vector<Operand> operands;
  int ptxLine = 0;
  /// Indices into Module::positions (or -1) and Function::scopes.
  int position = -1;
  int scope = 0;
};

/// One pair of braces.
struct Scope {
  int parent = -1;
  std::map<llvm::StringRef, Variable> variables;
  /// The index of the instruction that follows each label.
  std::map<llvm::StringRef, size_t> labels;
  std::map<llvm::StringRef, std::vector<Operand>> branchTargets;
};

struct Function {
  llvm::StringRef name;
  bool isKernel = false;
  std::vector<Variable> results, parameters;
  /// `.reqntid`, `.maxntid` and `.reqnctapercluster`.
  std::optional<Dim3> requiredBlock, largestBlock, cluster;
  /// `.blocksareclusters`: the launch's grid counts clusters.
  bool gridCountsClusters = false;
  /// `.maxnreg` and `.minnctapersm`, or 0.
  int maxRegisters = 0, minBlocksPerMultiprocessor = 0;
  std::vector<Scope> scopes;
  std::vector<Instruction> body;
  /// The indices of the instructions that follow `.pragma "nounroll"`.
  std::vector<size_t> noUnroll;
};

struct Module {
  /// What messages call the text.
  std::string name;
  llvm::StringRef text, target;
  std::map<llvm::StringRef, Variable> variables;
  /// Those with a body.
  std::vector<Function> functions;
  std::map<int, std::string> files;
  std::vector<Position> positions;

  /// By its name, or by its C++ name with or without namespaces and arguments.
  /// An empty name stands for the only kernel. An error lists the kernels.
  llvm::Expected<const Function &> findKernel(llvm::StringRef wanted) const;
};

/// Errors are KernelErrors at a line of `name`.
llvm::Expected<Module> readModule(llvm::StringRef text, llvm::StringRef name);

} // namespace tf::ptx

#endif // TF_PTX_MODULE_H
