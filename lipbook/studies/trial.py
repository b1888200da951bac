"""The trials on one sample: build each graph, solve, and measure."""

import time
from collections.abc import Iterable
from functools import reduce
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from lipbook._checks import Floats, Indices
from lipbook.graphs import Graph, as_function, as_vertices, geometric_graph, graph_distance
from lipbook.solver import solve
from lipbook.studies.settings import Study
from lipbook.theory.assumptions import hausdorff, smallest_eps

Row = dict[str, Any]


class Key(NamedTuple):
    """What tells one trial of a study from the others."""

    n: int
    seed: int
    scaling: str
    kernel: str
    labels: str


def measure(study: Study, keys: Iterable[Key]) -> list[Row]:
    """Return a row for each key. Keys in succession share a sample and a graph where they can."""
    rows = []
    for (n, seed), on_sample in groupby(keys, lambda key: key[:2]):
        points = study.points(n, seed)
        if not len(points):
            raise ValueError(
                f"n = {n} points per unit volume left the domain empty: raise the sizes"
            )
        resolution = study.domain.resolution(points)
        for _, on_graph in groupby(on_sample, lambda key: key[2:4]):
            rows += _on_graph(study, points, resolution, list(on_graph))
    return rows


def _on_graph(study: Study, points: Floats, resolution: float, keys: list[Key]) -> list[Row]:
    n, _, scaling, kernel, _ = keys[0]
    h, eta, rows = study.bandwidths(n)[scaling], study.kernels[kernel], []
    start = time.process_time()
    W = geometric_graph(points, h, eta)
    building = time.process_time() - start
    connected = len(csgraph.breadth_first_order(W, 0, return_predecessors=False)) == len(points)
    sites = KDTree(study.sites)
    for key in keys:
        chosen = study.labels[key.labels](points, study.sites, h)
        labeled = np.unique(as_vertices(chosen, len(points), f"the result of {key.labels}"))
        delta = max(float(resolution), hausdorff(points[labeled], study.sites))
        eps = float(smallest_eps(delta, h, eta, study.domain)) if len(labeled) else np.inf
        covered = (sites.query(points)[0] > 2 * eps + 3 * delta).sum() if eps < np.inf else 0
        start, solvable = time.process_time(), connected and len(labeled) > 0
        error, bound = _errors(study, points, W, labeled) if solvable else (np.nan, np.nan)
        rows.append(
            dict(zip(("domain", "exact", "sites", "cloud"), study.names, strict=True))
            | key._asdict()
            | {
                "nominal_delta": study.nominal_delta(n),
                "h": h,
                "vertices": len(points),
                "edges": W.nnz // 2,
                "labeled": len(labeled),
                "resolution": resolution,
                "delta": delta,
                "eps": eps,
                "covered": int(covered),
                "status": "ok" if solvable else "disconnected",
                "error": error,
                "error_bound": bound,
                "seconds": round(building + time.process_time() - start, 3),
            }
        )
    return rows


def _errors(study: Study, points: Floats, W: Graph, labeled: Indices) -> tuple[float, float]:
    """Return the largest error at a vertex, and the bound on the solver's share of it."""
    if study.exact is None:
        exact = reduce(np.minimum, (study.domain.distance(points, z) for z in points[labeled]))
        return float(abs(graph_distance(W, labeled) - exact).max()), np.nan
    exact = as_function(study.exact(points), len(points), "the exact solution")
    solution = solve(W, labeled, exact[labeled])
    return float(abs(solution.u - exact).max()), solution.error_bound
