"""Weights under which the cheapest tiling of each case is a fast one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

STEPS = 400
STEP_SIZE = 0.04
# Costs this far apart, as a ratio's logarithm, count as a tie: first and last.
TIES = (0.03, 0.006)
# A loss of this much counts twice, so that the worst cases weigh most.
DOUBLED_LOSS = 0.1
# The pull towards the starting weights, which settles what the times leave open.
PULL = 2e-5
# A weight starts from at least this share of a typical cost.
LEAST_SHARE = 0.01


@dataclass
class Timings:
    """Every timed tiling of some cases, those of one case together."""

    terms: Array
    # The logarithm of its time over the least of its case.
    loss: Array
    case: NDArray[np.intp]
    first: NDArray[np.intp]

    @classmethod
    def of(cls, cases: list[dict[tuple[float, ...], float]]) -> "Timings":
        """From each case's time by terms."""
        counts = [len(times) for times in cases]
        ratios = [us / min(times.values()) for times in cases for us in times.values()]
        return cls(
            np.array([terms for times in cases for terms in times], float),
            np.log(ratios),
            np.repeat(np.arange(len(cases)), counts),
            np.cumsum([0, *counts[:-1]]),
        )

    def sums(self, values: Array) -> Array:
        """For each tiling, the sum over its case."""
        return np.asarray(np.add.reduceat(values, self.first)[self.case])

    def chances(self, costs: Array, tie: float) -> Array:
        """That each tiling is chosen, if costs are unsure by `tie`."""
        least = np.minimum.reduceat(costs, self.first)[self.case]
        odds = (least / costs) ** (1 / tie)
        return np.asarray(odds / self.sums(odds))

    def mean_loss(self, weights: Array) -> float:
        """Of the cheapest tilings against the fastest."""
        chosen = self.chances(self.terms @ weights, 1e-9)
        return float(chosen @ self.loss) / len(self.first)

    def raised(self, weights: Array) -> Array:
        """With no weight so low that its term could never matter."""
        shares = self.terms / (self.terms @ weights)[:, None]
        counted = np.maximum((shares > 0).sum(0), 1)
        typical = shares.sum(0) / counted
        least = np.divide(LEAST_SHARE, typical, where=typical > 0, out=weights.copy())
        return np.asarray(np.maximum(weights, least))


def fit_weights(timings: Timings, start: Array) -> Array:
    """Adam on the weights' logarithms, for the least expected loss."""
    origin = timings.raised(start)
    penalty = timings.loss * (1 + timings.loss / DOUBLED_LOSS) / len(timings.first)
    logs, mean, spread = np.zeros((3, len(start)))
    for step, tie in enumerate(np.geomspace(*TIES, STEPS), 1):
        weights = origin * np.exp(logs)
        costs = timings.terms @ weights
        chances = timings.chances(costs, tie)
        by_cost = chances * (timings.sums(chances * penalty) - penalty) / tie / costs
        slope = by_cost @ timings.terms * weights + 2 * PULL * logs
        mean += 0.1 * (slope - mean)
        spread += 0.01 * (slope**2 - spread)
        scale = np.sqrt(spread / (1 - 0.99**step)) + 1e-12
        logs -= STEP_SIZE * mean / (1 - 0.9**step) / scale
    return np.array([float(f"{weight:.3g}") for weight in origin * np.exp(logs)])
