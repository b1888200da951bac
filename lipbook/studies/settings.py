"""What a study varies, and the name under which each choice is recorded."""

import numbers
import zlib
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from lipbook import domains
from lipbook._checks import Floats, Indices, as_count, as_finite, as_points, as_positive
from lipbook.domains.cells import check_size
from lipbook.exact import aronsson, polar_angle
from lipbook.kernels import KernelLike, as_kernel

Scaling = tuple[float, float] | Callable[[float], float]
Labels = str | Callable[[Floats, Floats, float], ArrayLike]


def closest(points: Floats, sites: Floats, h: float) -> Indices:
    """Return the vertex nearest to each site: the set 𝒪ₙᶜᵖ of Section 6."""
    return np.unique(KDTree(points, balanced_tree=False).query(sites)[1])


def dilated(points: Floats, sites: Floats, h: float) -> Indices:
    """Return the vertices within h of a site: the set 𝒪ₙᵈⁱˡ of Section 6."""
    reach = h * (1 + 1e-12)  # On a grid, rounding must not decide.
    return np.flatnonzero(KDTree(sites).query(points, distance_upper_bound=reach)[0] < np.inf)


DOMAINS: dict[str, domains.Domain] = {
    "star": domains.Star(),
    "sector": domains.AnnularSector(),
    "square": domains.Box(),
    "disc": domains.Disc(),
}
EXACT = {"aronsson": aronsson, "polar_angle": polar_angle, "distance": None}
LABELS = {"closest": closest, "dilated": dilated}
PAPER_SCALINGS = ((3, 1), (1.1, 0.6666), (0.65, 0.5))


class Study:
    """A problem with a known solution, and the graphs on which to solve it.

    There is one trial for every kernel, scaling, label set, size and seed. Where a list is
    expected, one item will do.

    Parameters
    ----------
    domain
        ``"star"``, ``"sector"``, ``"square"``, ``"disc"`` or a `Domain`.
    exact
        ``"aronsson"``, ``"polar_angle"`` (the sector's default) or a function of points that is the
        AMLE of its values on the sites. ``"distance"`` solves nothing, and compares the graph
        distance to the labelled vertices with the geodesic one.
    sites
        The points of 𝒪, shape (m, d). By default the star's tips for Aronsson's function, the
        sector's straight edges for the polar angle, one boundary point for distances, and otherwise
        the whole boundary. Your own sites need an explicit ``exact``.
    kernels
        Names, `Kernel` objects or functions of t.
    scalings
        Pairs (a, b) for h = a·δᵇ, or functions of δ. This is the `nominal_delta`.
    labels
        ``"closest"``, ``"dilated"``, or functions of (points, sites, h) that return the vertices to
        label. Their labels are the exact solution's values.
    sizes
        Values of n, the number of points per unit volume, as in the paper's experiments.
    trials, seed
        Each setting is tried with the seeds ``seed``, …, ``seed + trials - 1``.
    cloud
        ``"random"``, or ``"grid"``, which needs only one trial.

    Raises
    ------
    ValueError
        If a choice is unknown or invalid, or two in one list have the same name.

    Examples
    --------
    >>> study = Study(scalings=[(3, 1), (0.65, 0.5)], sizes=4096)
    >>> {name: round(h, 3) for name, h in study.bandwidths(4096).items()}
    {'3*delta^1': 0.135, '0.65*delta^0.5': 0.138}
    """

    def __init__(
        self,
        domain: str | domains.Domain = "star",
        exact: str | Callable[[Floats], ArrayLike] | None = None,
        *,
        sites: ArrayLike | None = None,
        kernels: KernelLike | Iterable[KernelLike] = ("constant", "singular"),
        scalings: Scaling | Iterable[Scaling] = PAPER_SCALINGS,
        labels: Labels | Iterable[Labels] = "closest",
        sizes: int | Iterable[int] = (512, 1024, 2048, 4096),
        trials: int = 10,
        seed: int = 0,
        cloud: str = "random",
    ) -> None:
        domain_name, self.domain = _choose("domain", domain, DOMAINS, domains.Domain)
        if not isinstance(domain, str):
            domain_name += f" #{_shape(self.domain):08x}"
        if exact is None:
            if sites is not None:
                raise ValueError("with your own sites, pass exact=, the AMLE of its values on them")
            exact = "polar_angle" if isinstance(self.domain, domains.AnnularSector) else "aronsson"
        exact_name, self.exact = _choose("exact solution", exact, EXACT)
        _require_solution(self.domain, self.exact)
        sites_name, self.sites = _sites(self.domain, self.exact, sites)
        cloud_name, self.grid = _choose("cloud", str(cloud), {"random": False, "grid": True})
        self.names = (domain_name, exact_name, sites_name, cloud_name)

        listed = _several(scalings)
        pair = listed and isinstance(listed[0], numbers.Real)
        self.scalings = _named("scalings", map(_scaling, [listed] if pair else listed))
        self.kernels = _named("kernels", ((_name(k), k) for k in map(as_kernel, _several(kernels))))
        self.labels = _named("labels", (_choose("label set", x, LABELS) for x in _several(labels)))
        whole = (int(n) if isinstance(n, float) and n.is_integer() else n for n in _several(sizes))
        self.sizes = sorted({as_count(n, "a size") for n in whole})
        if not self.sizes or self.sizes[0] < 2 or self.sizes[-1] > 2**60:
            raise ValueError(
                f"sizes must be one or more numbers from 2 up to 2⁶⁰, not {self.sizes}"
            )
        if not isinstance(seed, numbers.Integral) or not 0 <= seed < 2**32:
            raise ValueError(f"seed must be a whole number from 0 to 2³² − 1, not {seed!r}")
        if as_count(trials, "trials") > 100_000:
            raise ValueError(f"a study has at most 100,000 trials of a setting, not {trials:,}")
        self.seeds: range = range(seed, seed + (1 if self.grid else trials))

    def nominal_delta(self, n: int) -> float:
        """Return the δ that sets h: (log n / n)^{1/d} for random points, and a grid's spacing."""
        return float(((1 if self.grid else np.log(n)) / n) ** (1 / self.domain.dim))

    def bandwidths(self, n: int) -> dict[str, float]:
        """Return h under each scaling."""
        delta = self.nominal_delta(n)
        return {name: as_positive(f(delta), f"h = {name}") for name, f in self.scalings.items()}

    def points(self, n: int, seed: int = 0) -> Floats:
        """Return a trial's cloud. On the star, it keeps those of 4n in [−1, 1]² that hit it."""
        if self.grid:
            return self.domain.grid(self.nominal_delta(n))
        lower, upper = self.domain.bounds
        count = round(n * np.prod(upper - lower))
        check_size(count, self.domain.dim, f"a sample of {n:,} points per unit volume")
        draws = np.random.default_rng([seed, n]).uniform(lower, upper, (count, self.domain.dim))
        return draws[self.domain.contains(draws)]


def _name(thing: Any) -> str:
    """Return a one-line name that no spreadsheet takes for a formula."""
    name = getattr(thing, "name", None) or getattr(thing, "__name__", type(thing).__name__)
    name = " ".join(str(name).split())
    return "'" + name if name.startswith(("=", "+", "-", "@")) else name


def _choose(what: str, choice: Any, known: Mapping, kind: Any = Callable) -> tuple[str, Any]:
    if isinstance(choice, str) and choice.lower() in known:
        return choice.lower(), known[choice.lower()]
    if not isinstance(choice, kind):
        raise ValueError(f"unknown {what} {choice!r}: the built-in ones are {', '.join(known)}")
    return _name(choice), choice


def _several(items: Any) -> list:
    if isinstance(items, Mapping):
        raise ValueError(f"expected one choice or a list of them, not the dictionary {items}")
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _named(what: str, pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    pairs = list(pairs)
    if not pairs or len(dict(pairs)) < len(pairs):
        names = [name for name, _ in pairs]
        raise ValueError(
            f"{what} must be one or more, with different names, not {names}. "
            "A function goes by its __name__, which def sets."
        )
    return dict(pairs)


def _scaling(scaling: Any) -> tuple[str, Callable[[float], float]]:
    if callable(scaling):
        return _name(scaling), scaling
    pair = as_finite(scaling, "a scaling")
    if pair.shape != (2,) or pair[0] <= 0 or pair[1] < 0:
        raise ValueError(
            f"a scaling is a function, or (a, b) with a > 0 and b ≥ 0, not {scaling!r}"
        )
    a, b = pair.tolist()
    return f"{a:.15g}*delta^{b:.15g}", lambda delta: a * delta**b


def _shape(domain: domains.Domain) -> int:
    """Return a checksum that tells apart domains of one class, by the points that they contain."""
    lower, upper = domain.bounds
    probes = np.random.default_rng(0).uniform(lower, upper, (10_000, domain.dim))
    return zlib.crc32(np.r_[lower, upper, domain.contains(probes)].astype("<f4").tobytes())


def _require_solution(domain: domains.Domain, exact: Any) -> None:
    if exact in (aronsson, polar_angle) and domain.dim != 2:
        raise ValueError(f"{exact.__name__} is for the plane: pass your own exact= and sites=")
    if exact is polar_angle:
        cut = np.linspace([0, 0], [0, min(domain.bounds[0][1], 0)], 1000)
        if domain.contains(cut).any():
            raise ValueError(
                "the polar angle is singular at 0 and jumps across the negative y-axis, "
                "so the domain must avoid both"
            )


def _sites(domain: domains.Domain, exact: Any, sites: ArrayLike | None) -> tuple[str, Floats]:
    if sites is not None:
        own = as_points(domain.require(sites, "sites").reshape(-1, domain.dim), "sites")
        return f"{len(own)} points #{zlib.crc32(own.astype('<f4').tobytes()):08x}", own
    if domain.dim != 2:
        raise ValueError("outside the plane there are no default sites: pass sites=...")
    if exact is None:
        return "point", domain.outline()[0][:1]
    if exact is aronsson and isinstance(domain, domains.Star):
        return "tips", domain.tips
    if exact is polar_angle and isinstance(domain, domains.AnnularSector):
        rays = np.array([[1, 0], [np.cos(domain.angle), np.sin(domain.angle)]])
        return "edges", np.linspace(domain.inner * rays, domain.outer * rays, 4097).reshape(-1, 2)
    step = np.ptp(domain.bounds, axis=0).max() / 4096
    edges = [edge for ring in domain.outline() for edge in pairwise(ring)]
    parts = [np.linspace(p, q, int(np.linalg.norm(q - p) / step) + 2) for p, q in edges]
    return "boundary", np.concatenate(parts)
