tf_add_unit_test(ReportTests USES TFReport)

# The browser test stands apart, so that ctest shows when it is skipped.
set_tests_properties(ReportTests PROPERTIES ENVIRONMENT GTEST_FILTER=-Browser.*)
add_test(NAME ReportInBrowser COMMAND ReportTests --gtest_filter=Browser.*)
set_tests_properties(ReportInBrowser PROPERTIES
  SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
