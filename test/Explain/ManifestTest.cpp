//===- ManifestTest.cpp - Manifests, and the buffers that hardware reads --===//

#include "tf/Explain/Manifest.h"

#include "llvm/ADT/StringExtras.h"

#include "gmock/gmock.h"

using namespace tf;
using testing::HasSubstr;

namespace {

llvm::Expected<Manifest> read(llvm::StringRef text) {
  return readManifest({text, "m.yaml"}, nullptr);
}

/// What the manifest notes of its one marked buffer, or the error.
std::string verdict(const std::string &reader, const std::string &layout,
                    const std::string &dtype = "f16") {
  auto manifest =
      read("dtype: " + dtype + "\nbuffers:\n  b:\n    read-by: " + reader +
           "\n    layout: shared " + layout +
           "\ncopies:\n- {src: 'global 8:1', dst: 'shared 8:1'}");
  return manifest ? llvm::join(manifest->notes, "; ")
                  : toString(manifest.takeError());
}

TEST(Manifest, NamesAndTypesComeFromTheBuffers) {
  Manifest manifest =
      llvm::cantFail(read(R"json({"kernel": "k", "target": "sm_80",
    "dtype": "bf16",
    "buffers": {"acc": {"layout": "register (32,4):(4,1)", "dtype": "f32"},
                "stages": "shared (128,2):(1,128)"},
    "copies": [{"name": "put", "src": "acc", "dst": "stages(_,1)",
                "valid": [100], "trips": 7}]})json"));
  EXPECT_EQ(manifest.target->name, "sm_80");
  const Copy &copy = manifest.copies.at(0);
  EXPECT_EQ(copy.facts.description, "128 f32 to bf16, register to shared");
  EXPECT_EQ(copy.facts.kernel + copy.facts.name + copy.facts.sourceBuffer +
                copy.facts.destinationBuffer,
            "kputaccstages");
  EXPECT_EQ(copy.facts.location.line, 5);
  EXPECT_EQ(copy.facts.staticTrips, 7);
  EXPECT_EQ(copy.transfer.destination.layout.offset, 128);
  EXPECT_THAT(copy.transfer.valid, testing::ElementsAre(Entry(100)));
}

TEST(Manifest, ErrorsHaveTheirPlace) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "m.yaml:1:1: expected the manifest as a mapping"},
      {"dtype: f16", "has no copies"},
      {"dtype: f16\ncopys: []", "m.yaml:2:1: unknown key 'copys'"},
      {"dtype: f16\ndtype: f32", "m.yaml:2:1: 'dtype' is given twice"},
      {"copies:\n- src: a\n  dst: b", "m.yaml:2:3: no buffer is named 'a'"},
      {"copies:\n- src: global 8:1", "m.yaml:2:3: the copy needs dst"},
      {"buffers:\n  a: global (8\ncopies: [{src: a}]",
       "m.yaml:2:3: buffer 'a': expected ',' or ')'"},
      {"copies: [{src: 'a]", "not valid YAML"},
      {"copies: " + std::string(500000, '['), "expected a copy as a mapping"},
      {std::string(2000000, ' '), "over the limit of 1048576"}};
  for (const auto &[text, message] : cases)
    EXPECT_THAT(toString(read(text).takeError()), HasSubstr(message));
}

TEST(Readers, EveryNamedLayoutSuitsWgmmaAndTma) {
  for (std::string major : {"k", "mn"})
    for (const char *mode : {"inter", "sw32", "sw64", "sw128"}) {
      std::string name = "wgmma." + major + "." + mode;
      EXPECT_EQ(verdict("wgmma", name + " (128,128,3)"),
                "wgmma can read the buffer 'b', as " + name);
      EXPECT_THAT(verdict("tma", name + " (128,128,3)"),
                  HasSubstr("TMA can read"));
    }
}

TEST(Readers, SayWhyALayoutDoesNotSuit) {
  const std::array<const char *, 3> cases[] = {
      {"wgmma", "(128,64):(64,1)", "made of the atom (8,8):(8,1)"},
      {"wgmma", "Sw<3,4,3> o (128,64):(64,1)", "and Sw<3,3,3>"},
      {"wgmma", "Sw<3,3,3> o (128,128):(128,1)", "(8,64):(64,1)"},
      {"wgmma", "Sw<3,3,3> o ((8,16),64):((64,576),1)", "576 elements apart"},
      {"wgmma", "Sw<3,3,3> o (128,64):(64,1) align=128", "needs 1024 B"},
      {"wgmma", "Sw<3,3,3> o (128,16):(64,1)", "as wgmma.k.sw128"},
      {"tma", "(128,64):(64,1)", "as dense boxes with no swizzle"},
      {"tma", "(128,64):(72,1)", "stride 72 neither goes on"},
      {"tma", "(128,12):(12,1)", "no multiple of 16 B"},
      {"tma", "Sw<3,3,3> o (128,32):(32,1)", "stride 32"},
      {"tma", "(128,64):(64,1) align=16", "needs 128 B"},
      {"dma", "8:1", "takes wgmma or tma"}};
  for (auto [reader, layout, message] : cases)
    EXPECT_THAT(verdict(reader, layout), HasSubstr(message));
  EXPECT_THAT(verdict("wgmma", "wgmma.mn.sw128 (128,32)", "f32"),
              HasSubstr("only 16-bit"));
}

} // namespace
