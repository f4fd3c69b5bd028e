"""The package as a whole."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest
from tileferry import _compile, _core

ROOT = Path(__file__).resolve().parents[2]


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_exports_only_its_entry_point():
    assert output("nm", "-Dj", "--defined-only", _core.__file__).split() == [
        "PyInit__core"
    ]


def test_needs_only_libc():
    needed = re.findall(r"NEEDED.*\[([a-z-]+)", output("readelf", "-d", _core.__file__))
    assert "libc" in needed
    assert [
        name for name in needed if name not in ("libc", "libm") and "ld-" not in name
    ] == []


def test_compiles_for_tf_explain(monkeypatch, capfd):
    def run(*flags):
        sides = "--src=global 4096:1", "--dst=global 4096:1"
        monkeypatch.setattr(sys, "argv", ["tileferry-compile", *sides, *flags])
        return _compile.main()

    assert run("--dtype=f32", "--emit=ptx") == 0
    assert re.search(r"ld.global.*\.v4", capfd.readouterr().out)
    assert run("--dtype=f32", "--to=f16", "--emit=mlir") == 0
    assert "!dst = !tf.tile<4096xf16" in capfd.readouterr().out
    assert run("--dtype=nonsense", "--emit=ptx") == 1
    assert "error: --dtype: unknown element type" in capfd.readouterr().err


@pytest.mark.parametrize(
    "page", ["reference/python.md", "guides/explain-layouts.md", "guides/gate-in-ci.md"]
)
def test_the_manual_is_true(monkeypatch, page):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(
        r"```pycon\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL
    )
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(
        examples
    )
    assert attempted and not failed
