//===- FilesTest.cpp - Reading text, and writing no input over ------------===//

#include "Support/Scratch.h"

#include "tf/Support/FileGuard.h"
#include "tf/Support/InputText.h"
#include "tf/Support/OutputFile.h"

using namespace std::string_literals;
using namespace tf;
using namespace tf::test;
using testing::HasSubstr;
namespace fs = llvm::sys::fs;

namespace {

/// The text that a file of these bytes gives, or the error.
std::string decode(const std::string &bytes) {
  Scratch scratch;
  auto text = readInputText(scratch.write("text", bytes), 1);
  return text ? (*text)->getBuffer().str() : llvm::toString(text.takeError());
}

std::string overwrite(const std::string &path) {
  return llvm::toString(
      writeOutputFile(path, [](llvm::raw_ostream &os) { os << "new"; }));
}

TEST(InputText, IsReadAsUsersSaveIt) {
  EXPECT_EQ(decode("\xFF\xFEx\0\xE9\0"s), "x\xC3\xA9");
  EXPECT_EQ(decode("\xFE\xFF\0x\0\xE9"s), "x\xC3\xA9");
  EXPECT_EQ(decode("\xEF\xBB\xBFx"), "x");
  EXPECT_EQ(decode("x\xC2\xA0\"y\xC2\xA0z\""), "x \"y\xC2\xA0z\"");
}

TEST(InputText, NamesAnEncodingThatItCannotRead) {
  EXPECT_THAT(decode("x\0y\0"s), HasSubstr("save it as UTF-8"));
  EXPECT_THAT(decode("\xFF\xFE\0\0x\0\0\0"s), HasSubstr("save it as UTF-8"));
  EXPECT_THAT(decode("\xFF\xFEx\0y"s), HasSubstr("not valid UTF-16"));
}

TEST(FileGuard, KeepsAnInputUnderAnyOfItsNames) {
  Scratch scratch;
  std::string input = scratch.write("input", "old");
  ASSERT_FALSE(fs::create_link(input, scratch.path("soft")));
  ASSERT_FALSE(fs::create_hard_link(input, scratch.path("hard")));
  {
    FileGuard guard;
    llvm::cantFail(readInputFile(input, 1));
    for (const char *name : {"input", "./input", "soft", "hard"})
      EXPECT_THAT(overwrite(scratch.path(name)),
                  HasSubstr("would replace the input"));
    EXPECT_EQ(scratch.read("input"), "old");
  }
  EXPECT_EQ(overwrite(input), "");
}

TEST(FileGuard, GivesEachFileToOneOutput) {
  Scratch scratch;
  FileGuard guard;
  EXPECT_EQ(llvm::toString(reserveOutput(scratch.path("out"))), "");
  EXPECT_THAT(llvm::toString(reserveOutput(scratch.path("./out"))),
              HasSubstr("another output"));
  for (const char *shared : {"-", "-", "/dev/null", "/dev/null"})
    EXPECT_EQ(llvm::toString(reserveOutput(shared)), "");
}

TEST(OutputFile, MayHaveAPercentSignInItsPath) {
  Scratch scratch;
  ASSERT_FALSE(fs::create_directory(scratch.path("100%")));
  EXPECT_EQ(overwrite(scratch.path("100%/50%.txt")), "");
  EXPECT_EQ(scratch.read("100%/50%.txt"), "new");
}

} // namespace
