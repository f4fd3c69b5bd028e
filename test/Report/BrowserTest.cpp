//===- BrowserTest.cpp - The HTML report in Chromium ----------------------===//

#include "Report/Results.h"

#include "tf/Report/Views.h"

#include "llvm/Support/Program.h"

using namespace tf;
using namespace tf::test;

namespace {

/// Replaces the page with what the browser made of it.
constexpr llvm::StringRef kProbe = R"js(<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const width = (shapes) => shapes.reduce((sum, s) => sum + s.getBBox().width, 0);
const fill = (selector) => getComputedStyle(all(selector)[0]).fill;
const inside = (shape) => {
  const a = shape.getBoundingClientRect();
  const b = shape.ownerSVGElement.getBoundingClientRect();
  return a.left >= b.left - 1 && a.right <= b.right + 1 && a.bottom <= b.bottom + 1;
};
const page = document.documentElement;
const facts = {
  figures: all("figure").length,
  waste: width(all("#t1 .sectors .waste")) / width(all("#t1 .sectors .frame")),
  fetches: all("#t2 .sectors .frame").length,
  conflicts: all("#t2 .banks .bad").length,
  colors: new Set([...Array(32).keys()].map((n) => fill(".l" + n))).size,
  clipped: all("figure rect, figure text").filter((s) => !inside(s)).length,
  overflows: page.scrollWidth > page.clientWidth,
  deadLinks: all("a").filter((a) => !document.querySelector(a.hash)).length,
  outside: all("img, [src], link[rel=stylesheet]").length,
};
all("#t1 .l5")[0].dispatchEvent(new MouseEvent("mouseover", {bubbles: true}));
facts.lit = new Set(all(".lit").map((s) => s.closest("figure"))).size;
document.body.textContent = JSON.stringify(facts);
</script>)js";

TEST(Browser, DrawsTheWasteAndFollowsALane) {
  llvm::ErrorOr<std::string> chromium =
      llvm::sys::findProgramByName("chromium");
  if (!chromium)
    GTEST_SKIP() << "chromium is not installed";

  Result result = resultOf({directStore(), coreMatrixLoad(),
                            transferOf(unknownAlignment(), "<img src=x>")});
  Scratch scratch;
  std::string page = scratch.write(
      "report.html", render(printHtmlReport, result) + kProbe.str());
  std::string output = scratch.path("dom"), log = scratch.path("log");
  // The sandbox refuses to run as root, and the page is our own.
  int status = llvm::sys::ExecuteAndWait(
      *chromium,
      {*chromium, "--headless", "--no-sandbox", "--disable-gpu",
       "--disable-background-networking",
       "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=600,800",
       "--user-data-dir=" + scratch.path("profile"), "--dump-dom",
       "file://" + page},
      std::nullopt, {std::nullopt, output, log}, /*SecondsToWait=*/120);
  ASSERT_EQ(status, 0) << scratch.read("log");
  EXPECT_THAT(scratch.read("dom"),
              testing::HasSubstr(
                  R"({"figures":4,"waste":0.5,"fetches":32,"conflicts":28,)"
                  R"("colors":32,"clipped":0,"overflows":false,"deadLinks":0,)"
                  R"("outside":0,"lit":2})"));
}

} // namespace
