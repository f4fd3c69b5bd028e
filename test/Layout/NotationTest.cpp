//===- NotationTest.cpp - Reading and printing layouts --------------------===//

#include "Samples.h"

#include "gmock/gmock.h"

using namespace tf;
using namespace tf::samples;
using testing::HasSubstr;

namespace {

std::string reread(const std::string &text) {
  return shown(parseComposedLayout(text));
}

TEST(Notation, WhatIsPrintedParsesBack) {
  Random random;
  for (int trial = 0; trial < 2000; ++trial) {
    ComposedLayout given{random.arbitrary(0, 99), random.swizzle(),
                         random.oneOf({0, 7}), random.oneOf({0, 1, 8})};
    ASSERT_EQ(composed(toString(given)), given) << toString(given);
    ASSERT_EQ(hash_value(composed(toString(given))), hash_value(given));
  }
  for (const char *text :
       {"(8,(?,2)):(?{div=8},(-1,4))", "-3 o 8:1", "(32,4):(4,1) tiler (16,8)",
        "(32,4):(4,1) tiler (128) view ((3,100)):((100,1))"})
    EXPECT_EQ(toString(shard(text)), text);
}

TEST(Notation, ReadsEachToolsSpelling) {
  for (const char *text :
       {"Sw<3,3,3> o _0 o (_8,_64):(_64,_1)", "SW_3_3_3 o 0 o (8, 64):(64, 1)",
        "ComposedLayout(Swizzle(3,3,3),0,Layout((8, 64),(64, 1)))",
        "Swizzle<3, 3, 3>o(8,64) : (64,1)\r\n",
        "\uFEFFsw<3,3,3>\u00A0∘ (8,64):(64,1)",
        "Xor<1,2,4,8,16,32,72,144,288> o (8,64):(64,1)"})
    EXPECT_EQ(reread(text), "Sw<3,3,3> o (8,64):(64,1)") << text;
  EXPECT_EQ(reread("(8,):(1,)"), "(8):(1)");
  EXPECT_EQ(reread("_4:_-1"), "4:-1");
  EXPECT_EQ(reread("S<0,4,3> o 0 o 8:1"), "8:1");
  EXPECT_EQ(reread("(?{i64},?{i32 div=8}):(?{i64 div=8},?{div=1})"),
            "(?,?{div=8}):(?{div=8},?)");
}

TEST(Notation, SaysWhatIsWrongAndWhere) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "expected a number at column 1, found the end"},
      {"(8,64)", "expected ':' and the strides at column 7"},
      {"(8,64:(64,1)", "expected ',' or ')' at column 6, found ':(64,1)'"},
      {"(8,\n x):(1,8)", "at line 2, column 2"},
      {"(8,64):(64,1) 7", "expected nothing more"},
      {"(8,64):(64,(1,2))", "do not nest alike"},
      {"(8,0):(1,8)", "extent 0"},
      {"8:?{div=0}", "div=0"},
      {"(4,8):(_1@0,_1@1)", "coordinate tensor"},
      {"S<3,4,3> o 0 o 8:1", "bytes or on elements"},
      {"Sw<3,3,2> o 8:1", "at least 3"},
      {"Sw<3,30,3> o 8:1", "spans 36 bits"},
      {"Sw<3,3,3> o 8:-1", "negative offset -7"},
      {"Sw<3,3,3> o 8:?", "static strides"},
      {"8:99999999999999999999", "overflow"},
      {"99999999:99999999", "offsets of 99999999:99999999 overflow"},
      {"(99999999,99999999):(0,0)", "size of"},
      {"281474976710655 o 8:1", "overflow"},
      {std::string(50000, '('), "nests deeper than the limit of 32"},
      {std::string(70000, ' '), "over the limit of 65536"}};
  for (const auto &[text, message] : cases)
    EXPECT_THAT(reread(text), HasSubstr(message));
  EXPECT_THAT(reread(toString(Layout::compact(Shape(129, 1)))),
              HasSubstr("more leaves than the limit of 128"));
}

} // namespace
