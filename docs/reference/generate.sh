#!/bin/sh
# Writes the reference from the TableGen files, into the directory given or else
# beside this script. Needs MLIR 22's mlir-tblgen.
set -eu
here=$(dirname "$0")
out=${1:-$here}
include=$here/../../include
tblgen=$(command -v mlir-tblgen-22 || command -v mlir-tblgen)
upstream=$(dirname "$(readlink -f "$tblgen")")/../include

generate() {
  "$tblgen" -I "$include" -I "$upstream" "$@"
}

generate -gen-dialect-doc "$include/tf/Dialect/Ops.td" | sed '/^\[TOC\]$/,+1d' >"$out/dialect.md"
{
  echo '# Pass reference'
  for passes in "$include"/tf/*/Passes.td; do
    generate -gen-pass-doc "$passes"
  done
} >"$out/passes.md"
