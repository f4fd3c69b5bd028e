"""The package as a whole."""

import doctest
import io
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


def test_compiles_for_tf_explain(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["tileferry-compile", "-"])
    monkeypatch.setattr(
        sys, "stdin", io.StringIO((ROOT / "examples/square.mlir").read_text())
    )
    assert _compile.main() is None
    assert "ld.global.v4" in capsys.readouterr().out
    monkeypatch.setattr(sys, "stdin", io.StringIO("nonsense"))
    assert "error" in _compile.main()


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
