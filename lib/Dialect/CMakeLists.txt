include(TileFerryTableGen)

tf_add_library(TFDialect MLIR USES TFLayout TFTarget)

function(tf_dialect_tablegen input output generator)
  tf_tablegen(TFDialect tf/Dialect/${input}.td tf/Dialect/${output}.h.inc
              -gen-${generator}-decls)
  tf_tablegen(TFDialect tf/Dialect/${input}.td tf/Dialect/${output}.cpp.inc
              -gen-${generator}-defs)
endfunction()

tf_dialect_tablegen(Dialect Dialect dialect)
tf_dialect_tablegen(Enums Enums enum)
tf_dialect_tablegen(Interfaces AttrInterfaces attr-interface)
tf_dialect_tablegen(Interfaces OpInterfaces op-interface)
tf_dialect_tablegen(Attributes Attributes attrdef)
tf_dialect_tablegen(Types Types typedef)
foreach(ops BufferOps ViewOps CopyOps)
  tf_dialect_tablegen(${ops} ${ops} op)
endforeach()
