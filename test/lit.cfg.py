"""Configures the tool tests. Run some with `lit -sv build/test/Dialect`."""

# lit defines `config` before it runs this file.
# ruff: noqa: F821

import os
import shlex
import shutil
import subprocess
import sys

import lit.formats


def has_gpu() -> bool:
    """Whether the NVIDIA driver lists a device."""
    program = shutil.which("nvidia-smi")
    if program is None:
        return False
    listing = subprocess.run([program, "-L"], capture_output=True, check=False)
    return listing.returncode == 0 and b"GPU" in listing.stdout


config.name = "TileFerry"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.tf_source_root, "test")
config.test_exec_root = os.path.join(config.tf_build_root, "test")

config.environment["PATH"] = os.pathsep.join(
    [
        os.path.join(config.tf_build_root, "bin"),
        config.llvm_tools_dir,
        config.environment["PATH"],
    ]
)
for name in ("CUDA_HOME", "CUDA_PATH", "CUDA_VISIBLE_DEVICES"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

# ASan reserves terabytes of addresses.
limit_memory = (
    "export ASAN_OPTIONS=$ASAN_OPTIONS:hard_rss_limit_mb=2000"
    if config.is_sanitized
    else "ulimit -v 2000000"
)

# lit applies these before its own %p and %s, which are prefixes of them.
config.substitutions += [
    ("%plugin", os.path.join(config.tf_build_root, "lib", "TFPlugin.so")),
    ("%examples", os.path.join(config.tf_source_root, "examples")),
    ("%source_root", config.tf_source_root),
    ("%build_root", config.tf_build_root),
    ("%cmake_toolchain", shlex.join(config.cmake_toolchain)),
    ("%cmake", config.cmake),
    ("%limit_memory", limit_memory),
    ("%mlir_include", config.mlir_include_dir),
    ("%python", sys.executable),
]

config.available_features.update(filter(shutil.which, ("nvcc", "ptxas")))
if has_gpu():
    config.available_features.add("gpu")
