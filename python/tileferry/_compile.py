"""tileferry-compile, to which `tf-explain --emit` hands its flags."""

import os
import sys

from tileferry import _core


def main() -> int:
    """Returns the exit status."""
    return _core.run_compile_tool([os.fsencode(word) for word in sys.argv[1:]])
