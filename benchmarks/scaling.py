"""Time lipbook on many kinds of input, each at two sizes about ten times apart.

python benchmarks/scaling.py [--long] [--only solves | features | largest | start_up] [--jobs REGEX]
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from features import JOBS, Scene
from problems import Problem, at_random, classification, ladder, pixels, star, star_cloud, tree
from scipy.sparse import csgraph
from timing import allocated, header, measure, row

import lipbook as lb

FIRST_STEPS = """
import lipbook as lb
points = lb.domains.Star().sample(5000, rng=0)
lb.solve(lb.geometric_graph(points, 0.1), [0, 1, 2, 3], [0, 1, 2, 3])
"""


def cloud(n: int, d: int, degree: float) -> Any:
    points = np.random.default_rng(n).random((n, d))
    return lb.geometric_graph(points, 0.6 * (degree / n) ** (1 / d))


def image(n: int) -> Problem:
    x = pixels(n) / n**0.5
    known = np.random.default_rng(n).random(round(n**0.5) ** 2) < 0.05
    return lb.geometric_graph(pixels(n), 1.5), known, np.sin(9 * x[known].prod(axis=1)).round(2)


def boundary(n: int) -> Problem:
    points = np.random.default_rng(n).uniform(-1, 1, (n, 2))
    rim = np.abs(points).max(axis=1) > 1 - 8 / n**0.5
    return lb.geometric_graph(points, 8 / n**0.5), rim, lb.exact.aronsson(points[rim])


def random_tree(n: int) -> Any:
    return tree(np.random.default_rng(n).integers(np.arange(1, n)))


SOLVES: dict[str, tuple[Callable[[int], Problem], int]] = {
    "Weighted path, 100 labels": (lambda n: at_random(tree(np.arange(n - 1)), 100), 10**6),
    "Random tree, 100 labels": (lambda n: at_random(random_tree(n), 100), 10**6),
    "Grid, 10 labels": (lambda n: at_random(lb.geometric_graph(pixels(n), 1), 10), 10**6),
    "Image, 5% of pixels known": (image, 10**6),
    "3D cloud, 10 labels": (lambda n: at_random(cloud(n, 3, 40), 10), 10**5),
    "10D clusters, 10 classes": (classification, 50_000),
    "10D clusters, 100 classes": (partial(classification, classes=100), 20_000),
    "Star, h ∼ δ^(2/3)": (lambda n: star(n, "singular", 1.1, 2 / 3), 2**15),
    "Star, h ∼ δ^(1/2)": (lambda n: star(n, "singular", 0.65, 1 / 2), 2**15),
    "Square, boundary labelled": (boundary, 10**5),
    "2D cloud, half labelled": (lambda n: at_random(cloud(n, 2, 40), n // 2), 500_000),
    "Ladder, rungs 1/i": (partial(ladder, power=1), 400_000),
    "Ladder, rungs 1/i²": (partial(ladder, power=2), 400_000),
    "Ladder with braced rails, rungs 1/i²": (partial(ladder, power=2, brace=0.6), 10_000),
    "Tiny graph": (lambda n: at_random(random_tree(n), 3), 200),
}
ROUNDS = 3
RATIOS = "Size ratio", "Small, s", "Large, s", "Time ratio", "Memory ratio"


def seconds_for(calls: list[Callable[[], Any]]) -> list[float]:
    """Time the smaller and the larger call in turns, since the machine's speed drifts."""
    small, large = calls
    small()
    rounds = [[measure(call, budget=0.2).seconds for call in (small, large)] for _ in range(ROUNDS)]
    return np.median(rounds, axis=0).tolist()


def growth(calls: list[Callable[[], Any]], sizes: list[int]) -> list[object]:
    """Return the larger size, and then the cells under `RATIOS`."""
    small, large = seconds_for(calls)
    memory = allocated(calls[1]) / allocated(calls[0])
    return [f"{sizes[1]:,}", sizes[1] / sizes[0], small, large, large / small, memory]


def solves(args: argparse.Namespace) -> None:
    header("`solve` on", "Stored entries", *RATIOS, "Time ratio of SciPy's Dijkstra")
    for job, (make, n) in SOLVES.items():
        if re.search(args.jobs, job):
            problems = [make(n // 10), make(n)]
            cells = growth([partial(lb.solve, *p) for p in problems], [p[0].nnz for p in problems])
            searches = [partial(csgraph.dijkstra, p[0], indices=0) for p in problems]
            small, large = seconds_for(searches)
            row(job, *cells, large / small)


def features(args: argparse.Namespace) -> None:
    header("Job", "Size", *RATIOS)
    for n, jobs in JOBS.items():
        scenes = [Scene(n // 10), Scene(n)]
        for job, prepare in jobs.items():
            if re.search(args.jobs, job):
                row(job, *growth([prepare(scene) for scene in scenes], [n // 10, n]))


def largest(args: argparse.Namespace) -> None:
    header("Points to solution, singular kernel", "Stored entries", "s", "ns an entry", "Peak GB")
    for power in [14, 20] if args.long else [14, 17]:
        points, h = star_cloud(2**power)
        tips = lb.nearest_vertex(points, lb.domains.Star().tips)

        def pipeline(points: np.ndarray = points, h: float = h, tips: Any = tips) -> int:
            W = lb.geometric_graph(points, h)
            lb.solve(W, tips, lb.exact.aronsson(points[tips]))
            return W.nnz

        entries, seconds, megabytes = measure(pipeline, budget=3)
        row(f"n = 2^{power}", f"{entries:,}", seconds, 1e9 * seconds / entries, megabytes / 1000)


def start_up(args: argparse.Namespace) -> None:
    header("New process: import, build and solve 5,000 points", "s")
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        start = partial(subprocess.check_call, [sys.executable, "-c", FIRST_STEPS], env=environment)
        row("First ever, compiling", measure(start, budget=0).seconds)
        row("Later", measure(start, budget=5).seconds)


def main() -> None:
    tables = {table.__name__: table for table in (solves, features, largest, start_up)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--long", action="store_true", help="add the star at n = 2^20: 12 GB")
    parser.add_argument("--only", choices=tables, help="print just one table")
    parser.add_argument("--jobs", default="", metavar="REGEX", help="only the rows that match")
    args = parser.parse_args()
    for name, table in tables.items():
        if args.only in (None, name):
            table(args)


if __name__ == "__main__":
    main()
