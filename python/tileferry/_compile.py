"""tileferry-compile, which `tf-explain --emit=ptx` runs where there is no tf-opt."""

import argparse
import sys

from tileferry import _core


def main() -> str | None:
    """Returns the error, if there is one."""
    parser = argparse.ArgumentParser(
        description="Reads what tf-explain --emit=mlir prints, and writes its PTX."
    )
    parser.add_argument(
        "--version", action="version", version=f"%(prog)s {_core.__version__}"
    )
    parser.add_argument(
        "file", nargs="?", default="-", type=argparse.FileType(encoding="utf-8")
    )
    try:
        sys.stdout.write(
            _core.compile_to_ptx(parser.parse_args().file.read().lstrip("\ufeff"))
        )
    except (_core.Error, UnicodeError) as error:
        return f"{parser.prog}: error: {error}"
    return None
