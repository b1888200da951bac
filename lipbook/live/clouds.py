"""The domains and clouds that a live picture offers, and the ranges of its sliders."""

import functools
import math
from typing import Any

import numpy as np
import shapely

from lipbook import domains, theory
from lipbook._checks import Floats
from lipbook.domains import Domain

KINDS = ("random", "even")
FEWEST_POINTS = 20
MOST_POINTS = 10_000

_SLIT = [(0.08, 1), (0.08, -0.3), (-0.08, -0.3), (-0.08, 1)]
DOMAINS: dict[str, Domain] = {
    "square": domains.Box([-1, -1], [1, 1]),
    "disc": domains.Disc(),
    "star": domains.Star(),
    "hole": domains.HoledBox(),
    "L-shape": domains.LShape(),
    "wall": domains.Polygon([(-1, 1), (-1, -1), (1, -1), (1, 1), *_SLIT]),
}

_MOST_ENTRIES = 2.3e6  # Of a graph. A browser then needs about 0.3 s for an answer.
_CANDIDATES = 100_000  # An even cloud is chosen from so many random points.
_ACCURACY = 1e-3  # Of δₙ.
# A slider stops at these numbers times any power of ten. They are round, and 2% to 5% apart.
_ROUND_NUMBERS = [*range(100, 200, 5), *range(200, 500, 10), *range(500, 1000, 20)]


def stops(low: float, high: float) -> list[float]:
    """Return the stops of a slider from low to high."""
    powers = range(math.floor(math.log10(low)) - 2, math.ceil(math.log10(high)))
    numbers = [float(f"{digits}e{power}") for power in powers for digits in _ROUND_NUMBERS]
    return [number for number in numbers if low <= number <= high]


class Cloud:
    """A list of points in a domain. The cloud of n points is the first n of them."""

    def __init__(self, domain: Domain, kind: str) -> None:
        self.domain = domain
        self.size = float(np.ptp(domain.bounds, axis=0).max())
        if kind == "random":
            self.points = domain.sample(MOST_POINTS, rng=0)
        else:
            self.points = _farthest_first(_candidates(domain, self.size), MOST_POINTS)
        spacing = self.size / 200
        area = len(domain.grid(spacing)) * spacing**2
        # The graph has up to n²πh²/area entries, so n·h must stay below this.
        self.budget = math.sqrt(_MOST_ENTRIES * area / math.pi)
        self.gap = functools.cache(self._gap)

    def _gap(self, n: int) -> Floats:
        """Return the centre of the widest gap among n points, and its radius δₙ."""
        centre, radius = self.domain.largest_gap(self.points[:n], _ACCURACY)
        return np.append(centre, radius)

    def describe(self) -> dict[str, Any]:
        """Return what a page must know to draw the domain and the sliders, as JSON can hold it."""
        return {
            "bounds": self.domain.bounds.tolist(),
            "outline": [curve.tolist() for curve in self.domain.outline()],
            "regular": bool(theory.assumption_2(self.domain)),
            "budget": self.budget,
            "stops": {
                "n": stops(FEWEST_POINTS, MOST_POINTS),
                "h": stops(self.size / 200, self.size / 3),
                "eps": stops(self.size / 100, self.size),
            },
        }


@functools.lru_cache(32)
def cloud_of(domain: Domain, kind: str) -> Cloud:
    """Return the cloud of a kind in a domain. Pictures share it."""
    return Cloud(domain, kind)


def _candidates(domain: Domain, size: float) -> Floats:
    """Return many random points, and many on the boundary, where chance leaves the widest gaps."""
    curves = shapely.MultiLineString(domain.outline()).segmentize(size / math.sqrt(_CANDIDATES))
    boundary = shapely.get_coordinates(curves)
    return np.vstack([boundary[domain.contains(boundary)], domain.sample(_CANDIDATES, rng=0)])


def _farthest_first(candidates: Floats, n: int) -> Floats:
    """Return n of the candidates, each the farthest from all those before it."""
    candidates = candidates[candidates[:, 0].argsort(kind="stable")]
    x1, x2 = candidates.T.copy()
    squares = np.full(len(candidates), np.inf)  # Of each one's distance from those chosen.
    chosen = []
    for _ in range(n):
        best = squares.argmax()
        chosen.append(best)
        # No candidate is farther off than this one was, so only those in a strip can gain from it.
        reach = math.sqrt(squares[best])
        strip = slice(*x1.searchsorted([x1[best] - reach, x1[best] + reach]))
        from_best = (x1[strip] - x1[best]) ** 2 + (x2[strip] - x2[best]) ** 2
        np.minimum(squares[strip], from_best, out=squares[strip])
    return candidates[chosen]
