"""TileFerry's kernel for a case, from the program CopyCompiler and ptxas."""

import json
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from suite import Case

DEFAULT_PROGRAM = Path(__file__).resolve().parents[2] / "build/test/bin/CopyCompiler"


@dataclass
class Compiled:
    """A cubin, its blocks, threads and shared bytes, and the time it took."""

    cubin: bytes
    launch: list[int]
    milliseconds: float


class Compiler:
    """One process, which takes one request at a time."""

    def __init__(self, program: Path, target: str) -> None:
        self.target = target
        self.process = subprocess.Popen(
            [program, target], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def ask(self, case: Case, **options: object) -> Any:
        """test/Benchmarks/Copy/Main.cpp lists the options and the answers."""
        assert self.process.stdin and self.process.stdout
        print(json.dumps(case.layouts() | options), file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline()):
            raise RuntimeError(f"{case.name}: the compiler stopped")
        return json.loads(answer)

    def compile(self, case: Case, **options: object) -> Compiled:
        """From layouts to cubin."""
        kernel = self.ask(case, **options)
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as folder:
            ptx, cubin = Path(folder, "copy.ptx"), Path(folder, "copy.cubin")
            ptx.write_text(kernel["ptx"], "utf-8")
            subprocess.run(
                ["ptxas", f"-arch={self.target}", ptx, "-o", cubin], check=True
            )
            taken = kernel["milliseconds"] + 1000 * (time.perf_counter() - start)
            return Compiled(cubin.read_bytes(), kernel["launch"], taken)
