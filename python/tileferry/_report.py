"""The report as an object."""

import decimal
import html
import json
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tileferry import _core

# A frame keeps the report's styles and script apart from the notebook's.
_FRAME = (
    '<iframe title="TileFerry report" sandbox="allow-scripts" srcdoc="{}" '
    'style="width:100%;height:40em;border:0;resize:vertical"></iframe>'
)


def _threshold(limit: float | str | None, rounding: str) -> str | None:
    """The gate reads decimals, so 2 / 3 is rounded to the side on which two thirds pass."""
    if not isinstance(limit, float):
        return None if limit is None else str(limit)
    return f"{decimal.Context(12, rounding).normalize(decimal.Decimal(str(limit))):f}"


def _listed(words: str | Sequence[str]) -> str:
    return words if isinstance(words, str) else ",".join(words)


class Record(Mapping[str, Any]):
    """An object of the JSON report. Its keys are attributes too, and it equals its dict."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def __getattr__(self, name: str) -> Any:
        fields = vars(self).get("_fields", {})
        if name not in fields:
            raise AttributeError(f"there is no {name} here, only {', '.join(fields)}")
        return fields[name]

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return repr(self._fields)


class Report(Record):
    """What `explain` returns. It prints as the text report, and draws itself in a notebook."""

    target: str
    scope: str
    transfers: list[Record]
    totals: Record

    def __init__(self, result: _core.Result) -> None:
        self._result = result
        super().__init__(dict(json.loads(self.json(), object_hook=Record)))

    def text(self, *, pictures: bool = False) -> str:
        """The text report."""
        return self._result.render("text", pictures)

    def json(self) -> str:
        """The JSON report, which may be stored as a baseline."""
        return self._result.render("json")

    def html(self) -> str:
        """The HTML report: one page that loads nothing else."""
        return self._result.render("html")

    def check(
        self,
        *,
        min_width: int | str | None = None,
        min_utilization: float | str | None = None,
        max_conflicts: float | str | None = None,
        baseline: str | os.PathLike[str] | None = None,
        waive: str | Sequence[str] = (),
        excuse: str | Sequence[str] = (),
    ) -> None:
        """The gate: raises AssertionError, with each cause, if a copy falls short or is unproven."""
        __tracebackhide__ = True
        errors, notes = self._result.gate(
            _threshold(min_width, decimal.ROUND_FLOOR),
            _threshold(min_utilization, decimal.ROUND_FLOOR),
            _threshold(max_conflicts, decimal.ROUND_CEILING),
            None if baseline is None else os.fspath(baseline),
            _listed(waive),
            _listed(excuse),
        )
        if notes:
            warnings.warn(notes.rstrip(), stacklevel=2)
        if errors:
            raise AssertionError(errors.rstrip())

    def __repr__(self) -> str:
        return self.text().rstrip()

    def _repr_html_(self) -> str:
        return _FRAME.format(html.escape(self.html()))
