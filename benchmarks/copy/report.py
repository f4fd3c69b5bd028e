"""The table and the plot of a run."""

import statistics
from dataclasses import dataclass, field
from pathlib import Path

OURS = "TileFerry"
BEST_PEER = "best peer"
TOLERANCE = 1.02


@dataclass
class Row:
    """What one case took."""

    name: str
    memcpy_us: float
    compile_ms: float
    times_us: dict[str, float] = field(default_factory=dict)

    def shares(self) -> dict[str, float]:
        """Of memcpy's speed, in percent."""
        shares = {who: 100 * self.memcpy_us / us for who, us in self.times_us.items()}
        peers = [share for who, share in shares.items() if who != OURS]
        return shares | ({BEST_PEER: max(peers)} if peers else {})


def columns_of(rows: list[Row]) -> list[str]:
    """Whoever has a time, in order."""
    names = dict.fromkeys(who for row in rows for who in row.shares())
    return sorted(names, key=lambda who: (who != OURS, who == BEST_PEER))


def format_table(rows: list[Row]) -> str:
    """Markdown."""
    columns = columns_of(rows)
    table = [["Case", "memcpy, us", *columns], ["---"] * (len(columns) + 2)]
    shares = [row.shares() for row in rows]
    for row, own in zip(rows, shares, strict=True):
        cells = [f"{own[who]:.1f}%" if who in own else "-" for who in columns]
        table.append([row.name, f"{row.memcpy_us:.2f}", *cells])
    for label, fold in (("geometric mean", statistics.geometric_mean), ("worst", min)):
        folded = [fold(own[who] for own in shares if who in own) for who in columns]
        table.append([f"**{label}**", "", *(f"{share:.1f}%" for share in folded)])
    behind = [
        row.name
        for row, own in zip(rows, shares, strict=True)
        if own.get(OURS, 0) * TOLERANCE < own.get(BEST_PEER, 0)
    ]
    times = [row.compile_ms for row in rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in table) + (
        f"\n\nMore than 2% behind the best peer: {', '.join(behind) or 'none'}."
        f"\nFrom layouts to cubin: median {statistics.median(times):.0f} ms, "
        f"worst {max(times):.0f} ms.\n"
    )


def save_plot(suites: dict[str, list[Row]], title: str, path: Path) -> None:
    """One panel a suite, and one line a case."""
    from matplotlib.figure import Figure

    heights = [len(rows) + 3 for rows in suites.values()]
    figure = Figure(figsize=(9, 1 + 0.22 * sum(heights)), layout="constrained")
    panels = figure.subplots(len(suites), squeeze=False, height_ratios=heights)
    for panel, (name, rows) in zip(panels.flat, suites.items(), strict=True):
        names = [row.name for row in rows]
        for who in columns_of(rows):
            if who != BEST_PEER:
                shares = [row.shares().get(who, float("nan")) for row in rows]
                panel.plot(shares, names, "o" if who == OURS else "x", label=who)
        panel.axvline(100, color="gray", linewidth=0.8)
        panel.set(title=name, xlabel="% of memcpy's speed", ylim=(len(rows), -1))
        panel.set_xlim(left=0)
        panel.grid(axis="y", alpha=0.3)
    figure.legend(
        *panels.flat[0].get_legend_handles_labels(), ncols=4, loc="outside lower center"
    )
    figure.suptitle(title)
    figure.savefig(path)
