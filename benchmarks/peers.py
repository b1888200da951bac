"""Time lipbook beside graphlearning and scikit-learn, on the same inputs in one run.

python benchmarks/peers.py [--long] [--only solvers | laplace | builders]
"""

import argparse
import re
from functools import partial

import graphlearning as gl
import numpy as np
from problems import Problem, blobs, classification, star, star_cloud
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors
from timing import Run, header, measure, row

import lipbook as lb

COLUMNS = "Job", "lipbook, s", "Peer, s", "Ratio"


def peer_solve(problem: Problem, tol: float, weighted: bool) -> Run:
    """Call the peer as the paper's authors did. Building its graph object is not timed."""
    W, labeled, values = problem
    amle = partial(gl.graph(sparse.csr_matrix(W)).amle, tol=tol, max_num_it=1e5, weighted=weighted)
    columns = values.reshape(len(labeled), -1).T
    return measure(lambda: np.column_stack([amle(labeled, g.copy()) for g in columns]))


def report(job: str, ours: Run, theirs: Run, *errors: float) -> None:
    ratio = theirs.seconds / ours.seconds
    memory = f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}"
    row(job, ours.seconds, theirs.seconds, f"**{ratio:.1f}×**", *errors, memory)


def compare(job: str, problem: Problem, weighted: bool) -> None:
    ours = measure(lambda: lb.solve(*problem), budget=10)

    def race(name: str, tol: float, within: float = np.inf) -> float:
        theirs = peer_solve(problem, tol, weighted)
        error = np.abs(theirs.result.ravel() - ours.result.u.ravel()).max()
        if error > within:
            return race(name, tol * 0.8 * within / error, within)
        report(name, ours, theirs, ours.result.error_bound, error)
        return error

    error = race(job, 1e-6 if weighted else 1e-4)
    if not weighted:  # The peer's error is roughly proportional to its tolerance.
        race(f"{job}, peer to 1e-8", 1e-4 * 0.7e-8 / error, within=1e-8)


def solvers(long: bool, jobs: str = "") -> None:
    for kernel in "singular", "constant":  # Warm up.
        lb.solve(*star(500, kernel))
        peer_solve(star(200, kernel), 1e-3, kernel == "singular")
    header(*COLUMNS, "Our error bound", "Peer's error", "Peak MB, ours / peer's")
    for kernel in "singular", "gaussian", "constant":
        powers = [12, 14, 16] if kernel == "constant" else [12, 14]
        for power in powers if long else powers[:-1]:
            job = f"Star, {kernel}, n = 2^{power}"
            if re.search(jobs, job):
                compare(job, star(2**power, kernel), kernel != "constant")
    for n in [10_000, 70_000] if long else [10_000]:
        job = f"10 classes, k-NN graph, {n:,} points"
        if re.search(jobs, job):
            compare(job, classification(n), True)


def peer_laplace(problem: Problem, tol: float) -> Run:
    """Time the peer's Laplace learning. Building its graph object is not timed."""
    W, labeled, values = problem
    model = gl.ssl.laplace(sparse.csr_matrix(W), tol=tol)
    return measure(lambda: model.fit(labeled, values.argmax(axis=1)), budget=2)


def laplace(long: bool) -> None:
    header(*COLUMNS, "Our error", "Peer's error", "Peak MB, ours / peer's")
    for n in [20_000, 200_000] if long else [20_000]:
        problem = classification(n)
        lb.solve_laplace(*problem)  # Warm up.
        ours = measure(partial(lb.solve_laplace, *problem), budget=2)
        truth = peer_laplace(problem, 1e-15).result
        our_error = np.abs(ours.result - truth).max()
        job = f"10 classes, {n:,} points in 10D"
        theirs = peer_laplace(problem, 1e-5)
        report(f"{job}, peer's default", ours, theirs, our_error, abs(theirs.result - truth).max())
        for tol in 10.0 ** -np.arange(8, 15):
            theirs = peer_laplace(problem, tol)
            error = np.abs(theirs.result - truth).max()
            if error <= 2 * our_error:
                break
        report(f"{job}, equal accuracy", ours, theirs, our_error, error)

    header("`solve_p_laplace`, 20,000 points in 10D", "p = 2, s", "p = 3, s", "p = 10, s")
    W, labeled, values = classification(20_000)
    for job, columns in ("One class", values[:, 0]), ("Ten classes", values):
        solve = partial(lb.solve_p_laplace, W, labeled, columns)
        solve(3)  # Warm up.
        row(job, *(measure(partial(solve, p)).seconds for p in (2, 3, 10)))


def builders(long: bool) -> None:
    lb.geometric_graph(*star_cloud(500))  # Warm up.
    lb.knn_graph(blobs(1000, 50))
    header(*COLUMNS, "Peak MB, ours / peer's")
    power = 16 if long else 14
    n = 70_000 if long else 20_000
    points, h = star_cloud(2**power)
    ours = measure(lambda: lb.geometric_graph(points, h), budget=3)
    job = f"`geometric_graph`, n = 2^{power}"
    theirs = measure(lambda: gl.weightmatrix.epsilon_ball(points, h, kernel="singular"))
    report(f"{job}, against graphlearning", ours, theirs)
    theirs = measure(lambda: KDTree(points).query_pairs(h, output_type="ndarray"))
    report(f"{job}, against a k-d tree's bare list of pairs", ours, theirs)
    points = blobs(n, 50)
    ours = measure(lambda: lb.knn_graph(points, 10))
    theirs = measure(lambda: NearestNeighbors(n_neighbors=10).fit(points).kneighbors())
    report(f"`knn_graph`, {n:,} points in 50D, against scikit-learn's search", ours, theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--long", action="store_true", help="add the peers' longest runs")
    parser.add_argument("--only", choices=["solvers", "laplace", "builders"], help="one table")
    parser.add_argument("--jobs", metavar="REGEX", help="only the solvers' rows that match")
    args = parser.parse_args()
    if args.jobs:
        solvers(args.long, args.jobs)
        return
    for table in solvers, laplace, builders:
        if args.only in (None, table.__name__):
            table(args.long)


if __name__ == "__main__":
    main()
