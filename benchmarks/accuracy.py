"""Accuracy of `LipschitzClassifier` and its peers, on the rows that were not labelled.

    python benchmarks/accuracy.py

This rewrites lipbook/estimators/accuracy.csv, which Chapter 15 reads.
labelled_sets.py lists the data, and says which played a part in choosing the defaults.
docs/benchmarks.md says what to install.
"""

import argparse
import warnings
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import graphlearning as gl
import numpy as np
import pandas as pd
from labelled_sets import TABLES, TUNING
from scipy.sparse import csgraph
from set_readers import load
from sklearn.metrics import pairwise_distances_argmin
from sklearn.semi_supervised import LabelSpreading
from tqdm import tqdm

import lipbook as lb
from lipbook.estimators.decision import LEAST_SCORE, match_prior
from lipbook.graphs.neighbours import nearest

STORE = Path(__file__).parents[1] / "lipbook" / "estimators" / "accuracy.csv"
COUNTS = (1, 5)  # Labels per class.
DRAWS = 20
MOST_ROWS = 5000  # A larger set is sampled.
PEER_NEIGHBOURS = 10  # The k of every peer's graph.
# A thinned set is unbalanced: so many of its ten classes keep only this share of their rows.
THINNED_CLASSES = 7
SHARE_KEPT = 0.12


class LaplaceClassifier(lb.LipschitzClassifier):
    """Our classifier with nothing changed but the equation."""

    def _extend(self, known: Any, values: Any) -> Any:
        return lb.solve_laplace(self.graph_, self.vertex_[known], values)


class Problem(NamedTuple):
    """A data set, and the models whose graphs serve for every draw of its labels."""

    X: Any
    y: Any
    default: lb.LipschitzClassifier
    local: lb.LipschitzClassifier  # Sharp Gaussian weights, with seven neighbours.
    laplace: LaplaceClassifier
    theirs: Any  # graphlearning's graph.
    pieces: int  # Of that one.


def draw_labels(y: Any, count: int, seed: int) -> Any:
    """Return so many rows of each class."""
    rng = np.random.default_rng(seed)
    members = [np.flatnonzero(y == c) for c in np.unique(y)]
    return np.concatenate([rng.permutation(rows)[:count] for rows in members])


def hide(y: Any, labeled: Any) -> Any:
    """Return y with −1 in all other rows."""
    given = np.full(len(y), -1)
    given[labeled] = y[labeled]
    return given


@lru_cache(1)
def prepare(name: str, thinning: int | None) -> Problem:
    """Return a set's distinct rows with their graphs. ``thinning`` is a seed, or None for all."""
    X, y = load(name)
    _, first = np.unique(X, axis=0, return_index=True)
    kept = np.sort(np.random.default_rng(0).permutation(first)[:MOST_ROWS])
    if thinning is not None:
        rng = np.random.default_rng([thinning, 1])
        for c in rng.permutation(10)[:THINNED_CLASSES]:
            rows = rng.permutation(kept[y[kept] == c])
            kept = np.setdiff1d(kept, rows[round(SHARE_KEPT * len(rows)) :])
    X = X[kept]
    _, y = np.unique(y[kept], return_inverse=True)  # A rare class may miss the sample.
    models = (
        lb.LipschitzClassifier(),
        lb.LipschitzClassifier(7, affinity="knn"),
        LaplaceClassifier(),
    )
    for model in models:
        model.fit(X, hide(y, draw_labels(y, count=1, seed=0)))
    distances, neighbours = nearest(X, X, PEER_NEIGHBOURS + 1)  # The first is the row itself.
    theirs = gl.weightmatrix.knn(X, PEER_NEIGHBOURS, knn_data=(neighbours, distances))
    pieces, _ = csgraph.connected_components(theirs)
    return Problem(X, y, *models, theirs, pieces)


def predictions(name: str, problem: Problem, labeled: Any) -> Iterator[tuple[str, Any]]:
    """Yield each method's classes. Our four rules share one solve."""
    y = problem.y
    given = hide(y, labeled)
    for model in problem.default, problem.local, problem.laplace:
        model._relabel(given)
    scores = np.maximum(problem.default.scores_, LEAST_SCORE)
    yield "Lipschitz, default", problem.default.transduction_
    yield "Lipschitz, uncorrected", scores.argmax(axis=1)
    yield "Lipschitz, no trend", (scores * problem.default._factors).argmax(axis=1)
    classes = y.max() + 1
    evened_out = scores * match_prior(scores, np.ones(classes))
    yield "Lipschitz, uniform", evened_out.argmax(axis=1)
    yield "Lipschitz, local weights", problem.local.transduction_

    vertex = problem.local.vertex_
    u = lb.solve_laplace(problem.local.graph_, vertex[labeled], np.eye(classes)[y[labeled]])
    yield "Laplace, class mass", (u / u.mean(axis=0)).argmax(axis=1)[vertex]
    yield "Laplace, our graph and rule", problem.laplace.transduction_
    yield "graphlearning Poisson", poisson(problem, labeled)
    means = [problem.X[given == c].mean(axis=0) for c in range(classes)]
    yield "Nearest class mean", pairwise_distances_argmin(problem.X, means)
    if name == "digits":
        spreading = LabelSpreading("knn", n_neighbors=PEER_NEIGHBOURS).fit(problem.X, given)
        yield "LabelSpreading", spreading.transduction_
        amle = gl.ssl.amle(problem.theirs, weighted=True)
        yield "graphlearning AMLE", amle.fit_predict(labeled, y[labeled])


def poisson(problem: Problem, labeled: Any) -> Any:
    """Return the classes of graphlearning's Poisson learning.

    Where its graph is in pieces, its equation has no solution. So there it is stopped after 1,000
    iterations, and not its own 100,000.
    """
    limit = {"max_iter": 1000} if problem.pieces > 1 else {}
    with patch.object(gl.utils, "conjgrad", partial(gl.utils.conjgrad, **limit)):
        return gl.ssl.poisson(problem.theirs).fit_predict(labeled, problem.y[labeled])


def trials(name: str, draws: int) -> Iterator[dict[str, Any]]:
    """Yield the accuracy in per cent of each method on each draw of the labels."""
    base, _, thinned = name.partition(", ")
    for seed in tqdm(range(draws), name, disable=None):
        problem = prepare(base, seed if thinned else None)
        y = problem.y
        for count in COUNTS:
            labeled = draw_labels(y, count, seed)
            for method, classes in predictions(name, problem, labeled):
                accuracy = 100 * np.delete(classes == y, labeled).mean()
                setting = {"data": name, "method": method, "labels": count}
                yield setting | {"accuracy": accuracy, "pieces": problem.pieces}


def sets() -> Iterator[tuple[str, str]]:
    """Yield each set's group and name."""
    for name in "digits", "digits, thinned", *TUNING:
        yield "tuning", name
    for entry in pd.read_csv(TABLES).itertuples():
        yield entry.group, f"{entry.package}/{entry.table}/{entry.target}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=DRAWS, help="of the labels, for each set")
    parser.add_argument("--output", type=Path, default=STORE)
    args = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn|graphlearning")
    rows = [{"group": group} | row for group, name in sets() for row in trials(name, args.draws)]
    groups = pd.DataFrame(rows).groupby(["group", "data", "method", "labels"], sort=False)
    table = groups.accuracy.agg(accuracy="mean", error="sem", draws="size").round(2)
    table["peer_pieces"] = groups.pieces.max()
    table.to_csv(args.output)
    print(table.accuracy.groupby(["method", "group"]).mean().unstack().round(1).to_string())


if __name__ == "__main__":
    main()
