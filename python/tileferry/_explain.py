"""`explain`: tf-explain for Python objects."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, overload

from tileferry import _arguments, _core, _triton
from tileferry._report import Report

Shape = int | str | Sequence[int]

_COPY_OPTIONS = (
    *("src", "dst", "dtype", "to", "threads", "tiler", "via", "width", "valid"),
    *("swizzle_unit", "operand", "target"),
)
_LAUNCH_TEXTS = ("grid", "block", "cluster", "kernel", "variant", "target")
_LAUNCH_OPTIONS = (
    *_LAUNCH_TEXTS,
    "args",
    "dynamic_shared",
    "whole_grid",
    "instruction_limit",
)
_MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")


@overload
def explain(
    *,
    src: object,
    dst: object,
    dtype: object = None,
    to: object = None,
    threads: object = None,
    tiler: Shape | None = None,
    via: str | None = None,
    width: int | None = None,
    valid: Shape | None = None,
    swizzle_unit: str | None = None,
    operand: str | None = None,
    target: str | None = None,
) -> Report: ...
@overload
def explain(
    source: object,
    /,
    *,
    grid: Shape | Callable[[dict[str, Any]], Sequence[int]] | None = None,
    args: str | Sequence[object] | Mapping[str, object] | None = None,
    block: Shape | None = None,
    cluster: Shape | None = None,
    kernel: str | None = None,
    variant: str | None = None,
    dynamic_shared: int | None = None,
    whole_grid: bool | None = None,
    instruction_limit: int | None = None,
    target: str | None = None,
) -> Report: ...
def explain(source: object = None, /, **options: Any) -> Report:
    """Tells how efficiently copies move their bytes. It needs no GPU.

    Give one copy, as `src` and `dst`: text, CuTe objects or tensors. Or give a `source` with
    its `grid` and `args`: a compiled Triton kernel, PTX, or the path of a PTX file or of
    Triton's cache. The path of a manifest needs neither. The options are tf-explain's flags.
    """
    options = {name: value for name, value in options.items() if value is not None}
    if source is None:
        return Report(_explain_copy(options))
    if _triton.is_compiled_kernel(source):
        return Report(_explain_triton(source, options))
    if isinstance(source, bytes):
        # NVRTC ends its PTX with a null.
        source = source.decode(errors="replace").rstrip("\0")
    if isinstance(source, str) and ("\n" in source or ".entry" in source):
        return Report(_explain_ptx(source, False, options))
    if not isinstance(source, (str, os.PathLike)):
        raise TypeError(
            "explain takes PTX, a path, or the compiled kernel that a Triton launch or "
            f"warmup returns, not {type(source).__name__}; give layouts as src= and dst="
        )
    path = Path(source)
    if path.suffix.lower() in _MANIFEST_SUFFIXES:
        _verify_names(options, ["target"], "a manifest")
        return Report(_core.explain_manifest(str(path), str(options.get("target", ""))))
    return Report(_explain_ptx(str(path), True, options))


def _verify_names(
    options: Mapping[str, object], known: Sequence[str], subject: str
) -> None:
    if unknown := [name for name in options if name not in known]:
        raise TypeError(
            f"{subject} takes no {unknown[0]}=; its options are {', '.join(known)}"
        )


def _type_name(dtype: object) -> str:
    """CuTe's and NumPy's types are classes."""
    return dtype.__name__ if isinstance(dtype, type) else str(dtype)


def _explain_copy(options: dict[str, Any]) -> _core.Result:
    _verify_names(options, _COPY_OPTIONS, "a copy")
    if "src" not in options or "dst" not in options:
        raise TypeError("explain takes src= and dst=, or a kernel")
    read, written = (_arguments.element_type(options[name]) for name in ("src", "dst"))
    if read is not None or written is not None:
        options.setdefault("dtype", written if read is None else read)
    if written is not None:
        options.setdefault("to", written)
    spellers = {
        "src": _arguments.side,
        "dst": _arguments.side,
        "dtype": _type_name,
        "to": _type_name,
    }
    fields = {
        name.replace("_", "-"): spellers.get(name, _arguments.text)(value)
        for name, value in options.items()
    }
    target = fields.pop("target", "")
    arrays = [_arguments.array_layout(options[name]) for name in ("src", "dst")]
    return _core.explain_copy(fields, arrays, target)


def _explain_triton(kernel: object, options: dict[str, Any]) -> _core.Result:
    if not isinstance(options.setdefault("args", ()), str):
        bound = _triton.bind(kernel, options["args"])
        options["args"] = _triton.run_time_arguments(kernel, bound)
        if callable(options.get("grid")):
            options["grid"] = options["grid"](bound)
    return _explain_ptx(_triton.ptx_path(kernel), True, options)


def _explain_ptx(source: str, is_path: bool, options: dict[str, Any]) -> _core.Result:
    _verify_names(options, _LAUNCH_OPTIONS, "a kernel")
    texts = {
        name: _arguments.text(options[name])
        for name in _LAUNCH_TEXTS
        if name in options
    }
    buffers: list[bytes] = []
    texts["args"] = _arguments.argument_list(options.get("args", ""), buffers)
    return _core.explain_ptx(source, is_path, buffers=buffers, **(options | texts))
