//===- Reader.cpp - Reads PTX text into a Module --------------------------===//

#include "OperandReader.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

#include <climits>

using namespace tf;
using namespace tf::ptx;
using llvm::StringRef;
using llvm::Twine;

namespace {

constexpr int64_t kMaxVariableBytes = int64_t{1} << 36;
constexpr int64_t kMaxAlignBytes = 1 << 20;

std::optional<Space> spaceOf(StringRef directive) {
  return llvm::StringSwitch<std::optional<Space>>(directive)
      .Case(".reg", Space::Register)
      .Case(".shared", Space::Shared)
      .Case(".local", Space::Local)
      .Case(".param", Space::Param)
      .Case(".const", Space::Const)
      .Cases({".global", ".tex"}, Space::Global)
      .Default(std::nullopt);
}

void flatten(Operand operand, std::vector<Operand> &into) {
  if (operand.kind != Operand::Vector)
    return into.push_back(std::move(operand));
  for (Operand &element : operand.elements)
    flatten(std::move(element), into);
}

/// Drops the quotes, and the backslash of `\\` and `\"`; reads `\303` as octal.
std::string unquote(StringRef literal) {
  std::string text;
  for (StringRef rest = literal.drop_front().drop_back(); !rest.empty();) {
    uint8_t code = 0;
    if (rest[0] == '\\' && rest.size() > 3 &&
        !rest.substr(1, 3).getAsInteger(8, code)) {
      text += char(code);
      rest = rest.drop_front(4);
      continue;
    }
    if (rest.starts_with("\\\\") || rest.starts_with("\\\""))
      rest = rest.drop_front();
    text += rest[0];
    rest = rest.drop_front();
  }
  return text;
}

class Reader : OperandReader {
public:
  Reader(StringRef text, StringRef name) : OperandReader(text) {
    module.name = name.str();
    module.text = text;
  }

  llvm::Expected<Module> read() {
    if (!consume(".version"))
      failExpecting("'.version', with which PTX begins");
    take();
    while (!atEnd())
      readTopLevel();
    if (!failure.empty())
      return llvm::make_error<KernelError>(
          Fault::Syntax, SourceLocation{module.name, failureLine}, failure);
    return std::move(module);
  }

private:
  void skipPast(StringRef closer) {
    while (!atEnd() && token.text != closer)
      take();
    expect(closer);
  }

  void readTopLevel() {
    if (consume(".target")) {
      do
        if (StringRef word = expectWord("a target"); word.starts_with("sm_"))
          module.target = word;
      while (consume(","));
    } else if (consume(".address_size")) {
      if (!consume("64"))
        failExpecting("an address size of 64");
    } else if (consume(".file")) {
      readFile();
    } else if (consume(".section")) {
      skipPast("}");
    } else if (consume(".pragma") || consume(".alias")) {
      skipPast(";");
    } else if (token.text == ".entry" || token.text == ".func") {
      readFunction();
    } else if (spaceOf(token.text)) {
      readDeclaration(module.variables);
    } else if (!consume(".visible") && !consume(".extern") &&
               !consume(".weak") && !consume(".common") && !consume(";")) {
      failExpecting("a kernel, a function or a variable");
    }
  }

  void readFile() {
    std::string &path = module.files[expectCount("a file number", INT_MAX)];
    if (token.kind != Token::String)
      return failExpecting("a file name");
    path = unquote(take().text);
    // LLVM may write the directory apart from the name.
    if (token.kind == Token::String)
      path += "/" + unquote(take().text);
    while (consume(","))
      take();
  }

  /// All that precedes the name: `.param .u64 .ptr .global .align 16`.
  Variable readVariableHead() {
    Variable variable;
    std::optional<Space> space = spaceOf(token.text);
    if (!space)
      failExpecting("a state space such as '.param'");
    take();
    variable.space = space.value_or(Space::Register);
    int vectorLength = 1;
    while (token.kind == Token::Directive) {
      StringRef word = take().text.drop_front();
      if (word == "align") {
        int64_t align = expectCount("an alignment", kMaxAlignBytes);
        if (!llvm::isPowerOf2_64(align))
          fail("alignment " + Twine(align) + " is not a power of two");
        else if (!variable.isPointer)
          variable.alignBytes = align;
      } else if (word == "ptr") {
        variable.isPointer = true;
      } else if (word == "attribute") {
        skipPast(")");
      } else if (word == "v2" || word == "v4" || word == "v8") {
        vectorLength = word[1] - '0';
      } else if (auto type =
                     Type::parse(word.ends_with("ref") ? "b64" : word)) {
        variable.type = *type;
        variable.typeName = word;
      }
    }
    if (!variable.type.bits)
      failExpecting("a type");
    variable.sizeBytes = variable.type.bytes() * vectorLength;
    variable.alignBytes = std::max(variable.alignBytes, variable.sizeBytes);
    return variable;
  }

  /// The name, with its range, its extents and its initializer.
  Variable readVariableTail(Variable variable) {
    variable.name = expectWord("a name");
    if (consume("<")) {
      variable.rangeCount = expectCount("a register count", INT_MAX);
      expect(">");
    }
    while (consume("[")) {
      variable.isArray = true;
      uint64_t extent = token.text == "]" ? 0 : readExpression().value;
      uint64_t size =
          llvm::SaturatingMultiply<uint64_t>(variable.sizeBytes, extent);
      if (size > kMaxVariableBytes)
        fail("'" + variable.name + "' passes the limit of 64 GiB");
      variable.sizeBytes = std::min<uint64_t>(size, kMaxVariableBytes);
      expect("]");
    }
    if (consume("=")) {
      flatten(readOperand(), variable.initializer);
      variable.sizeBytes =
          std::max<int64_t>(variable.sizeBytes, variable.initializer.size() *
                                                    variable.type.bytes());
    }
    return variable;
  }

  void readDeclaration(std::map<StringRef, Variable> &into) {
    Variable head = readVariableHead();
    do {
      Variable variable = readVariableTail(head);
      into[variable.name] = variable;
    } while (consume(","));
    expect(";");
  }

  std::vector<Variable> readParameters() {
    std::vector<Variable> parameters;
    if (!consume("(") || consume(")"))
      return parameters;
    do
      parameters.push_back(readVariableTail(readVariableHead()));
    while (consume(","));
    expect(")");
    return parameters;
  }

  Dim3 readShape() {
    Dim3 shape;
    for (int64_t *extent : {&shape.x, &shape.y, &shape.z}) {
      *extent = std::max<int64_t>(expectCount("an extent", 1 << 20), 1);
      if (!consume(","))
        break;
    }
    return shape;
  }

  void readFunction() {
    Function function;
    function.isKernel = take().text == ".entry";
    if (consume(".attribute"))
      skipPast(")");
    function.results = readParameters();
    function.name = expectWord("a function's name");
    function.parameters = readParameters();
    for (const Variable &parameter :
         llvm::concat<Variable>(function.results, function.parameters))
      if (parameter.space != Space::Param &&
          (function.isKernel || parameter.space != Space::Register))
        fail("parameter '" + parameter.name + "' must be declared as .param");
    while (token.kind == Token::Directive) {
      if (consume(".reqntid"))
        function.requiredBlock = readShape();
      else if (consume(".maxntid"))
        function.largestBlock = readShape();
      else if (consume(".reqnctapercluster"))
        function.cluster = readShape();
      else if (consume(".blocksareclusters"))
        function.gridCountsClusters = true;
      else if (consume(".maxnreg"))
        function.maxRegisters = expectCount("a register count", 1 << 20);
      else if (consume(".minnctapersm"))
        function.minBlocksPerMultiprocessor =
            expectCount("a count of blocks", 1 << 20);
      else if (consume(".pragma"))
        skipPast(";");
      else if (take(); token.kind == Token::Number)
        take();
    }
    if (consume(";"))
      return;
    expect("{");
    position = -1;
    readScope(function, /*parent=*/-1, /*depth=*/0);
    module.functions.push_back(std::move(function));
  }

  void readScope(Function &function, int parent, int depth) {
    int scope = function.scopes.size();
    function.scopes.push_back({.parent = parent});
    checkNesting(depth);
    while (!atEnd() && token.text != "}") {
      if (consume("{")) {
        readScope(function, scope, depth + 1);
      } else if (consume(".loc")) {
        readPosition();
      } else if (consume(".file")) {
        readFile();
      } else if (consume(".pragma")) {
        if (token.text == "\"nounroll\"")
          function.noUnroll.push_back(function.body.size());
        skipPast(";");
      } else if (spaceOf(token.text)) {
        readDeclaration(function.scopes[scope].variables);
      } else if (!consume(";")) {
        readStatement(function, scope);
      }
    }
    expect("}");
  }

  using Place = std::array<int, 3>;
  Place readPlace() {
    Place place;
    for (int &number : place)
      number = expectCount("a file, line or column number", INT_MAX);
    return place;
  }

  int addPosition(Place place, int inlinedAt) {
    module.positions.push_back({place[0], place[1], place[2], inlinedAt});
    return latestAt[place] = module.positions.size() - 1;
  }

  void readPosition() {
    Place place = readPlace();
    int inlinedAt = -1;
    while (consume(",")) {
      if (!consume("inlined_at")) {
        expect("function_name");
        readExpression();
        continue;
      }
      // The caller's own `.loc` came earlier, and tells where it was inlined.
      Place call = readPlace();
      auto known = latestAt.find(call);
      inlinedAt =
          known != latestAt.end() ? known->second : addPosition(call, -1);
    }
    // Line 0 marks code with no line of its own; the last line is the nearest.
    int added = addPosition(place, inlinedAt);
    if (place[1] || inlinedAt >= 0)
      position = added;
  }

  void readLabel(StringRef name, Scope &scope, size_t nextInstruction) {
    if (consume(".branchtargets"))
      scope.branchTargets[name] = readOperands(";");
    else if (consume(".callprototype") || consume(".calltargets"))
      skipPast(";");
    else if (!scope.labels.emplace(name, nextInstruction).second)
      fail("label '" + name + "' is defined twice");
  }

  void readStatement(Function &function, int scope) {
    Instruction instruction{
        .ptxLine = token.line, .position = position, .scope = scope};
    if (consume("@")) {
      instruction.guardNegated = consume("!");
      instruction.guard = expectWord("a predicate");
    }
    instruction.opcode = expectWord("an instruction");
    if (consume(":"))
      return readLabel(instruction.opcode, function.scopes[scope],
                       function.body.size());
    // Inline assembly may have spaces between its modifiers.
    while (token.kind == Token::Directive) {
      StringRef first = instruction.opcode;
      instruction.opcode = {first.begin(),
                            size_t(take().text.end() - first.begin())};
    }
    inCall = instruction.opcode.starts_with("call");
    instruction.operands = readOperands(";");
    inCall = false;
    function.body.push_back(std::move(instruction));
  }

  Module module;
  int position = -1;
  std::map<Place, int> latestAt;
};

} // namespace

llvm::Expected<Module> ptx::readModule(StringRef text, StringRef name) {
  if (text.size() > kMaxTextBytes)
    return llvm::make_error<KernelError>(
        Fault::Syntax, SourceLocation{name.str()},
        ("the text passes the limit of " + Twine(kMaxTextBytes >> 20) + " MiB")
            .str());
  return Reader(text, name).read();
}
