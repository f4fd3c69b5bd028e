"""Checks that each library includes only the layers below it.

One shared libMLIR hides such faults from the linker. Takes the project's root.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each layer may use directly; it may use what those use as well.
USES: dict[str, list[str]] = {
    "Support": ["llvm"],
    "Layout": ["Support"],
    "Target": ["Support"],
    "Model": ["Target"],
    "Transfer": ["Layout", "Model"],
    "Planner": ["Transfer"],
    "Repair": ["Transfer"],
    "PTX": ["Model"],
    "Report": ["Model"],
    "Explain": ["Planner", "Repair"],
    "Dialect": ["Layout", "Target", "mlir"],
    "Analysis": ["Dialect", "Repair"],
    "Kernel": ["Dialect", "Planner"],
    "Transforms": ["Kernel", "Analysis", "Report"],
    "Conversion": ["Analysis", "Translate"],
    "Translate": ["Target", "mlir"],
    "Pipelines": ["Transforms", "Conversion", "Translate"],
    "Runtime": [],
    "Emit": ["Explain", "Run"],
    "TensorCopy": ["Emit"],
    "Run": ["Pipelines", "PTX", "Runtime"],
}
# It holds only constants, so even the runtime may use it.
STANDS_ALONE = "tf/Target/TmaRules.h"
INCLUDE = re.compile(r'\s*#?\s*include\s*["<](?:tf/(\w+)|(llvm|mlir)|(\.\.))/')


def reachable(layer: str) -> set[str]:
    """The layer, and all that it may use."""
    return {layer}.union(*(reachable(used) for used in USES.get(layer, [])))


def layer_folders(root: Path) -> Iterator[tuple[str, Path]]:
    """Each folder of library code, with its layer."""
    for folder in sorted([*root.glob("include/tf/*/"), *root.glob("lib/*/")]):
        if folder.is_dir():
            yield folder.name, folder
    yield "Runtime", root / "runtime"


def faults(root: Path) -> Iterator[str]:
    """One message for each include that breaks the table."""
    for layer, folder in layer_folders(root):
        if layer not in USES:
            yield f"{folder}: error: {layer} is not in the table of layers"
            continue
        allowed = reachable(layer)
        for path in sorted(folder.rglob("*")):
            if path.suffix not in (".h", ".cpp", ".td"):
                continue
            for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
                match = INCLUDE.match(line)
                used = next(filter(None, match.groups())) if match else layer
                if used not in allowed and STANDS_ALONE not in line:
                    yield f"{path}:{number}: error: {layer} may not use {used}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
