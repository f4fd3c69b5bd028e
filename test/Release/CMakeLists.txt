# The docs of release 0.1.0 name these targets. This lists those that are gone,
# for documented-names.test.
set(documented
    TileFerry::TFAnalysis TileFerry::TFLayout TileFerry::TFPipelines
    TileFerry::TFPlugin TileFerry::TFRuntime TileFerry::TFTransforms
    TileFerry::tf-explain TileFerry::tf-lsp-server TileFerry::tf-opt
    TileFerry::tf-run TileFerry::tf-translate
    AnalysisBenchmark PTXBenchmark RepairBenchmark RunTests tf-layout-driver
    tf-notation-fuzzer tf-ptx-fuzzer tf-random-kernels tf-run-static)
list(TRANSFORM documented REPLACE ".+" "$<$<NOT:$<TARGET_EXISTS:\\0>>:\\0>"
     OUTPUT_VARIABLE missing)
file(GENERATE OUTPUT missing-targets.txt CONTENT "missing: $<JOIN:${missing}, >\n")
