"""From one-versus-rest scores to classes: each class's scores are multiplied by one factor.

A label on the fringe of its class is far from everything, so all its scores are low and the class
loses ground to its neighbours. The factors make up for that.

The scores have a row for each vertex, but a class's size counts rows of the data. ``copies`` says
how many of those each vertex stands for.
"""

import numpy as np

from lipbook._checks import Floats, Indices
from lipbook.graphs import Graph

LEAST_SCORE = 1e-14  # Lower scores are rounding, which no factor may blow up.

# These were chosen on the data sets that benchmarks/labelled_sets.py lists for tuning.
_SHARPNESS = 4  # A higher power is nearer to taking the largest score, but settles more slowly.
_ROUNDS = 30  # Of Sinkhorn's scaling.
_MASS_POWERS = (0, 0.25, 0.5, 0.75, 1)  # From no correction to the whole one.
_HANDICAP = 1.5  # It multiplies the leakage of a power that is a whole unit from the expected one.


def match_prior(scores: Floats, prior: Floats, copies: Indices | None = None) -> Floats:
    """Return factors that bring the classes' shares of the rows towards ``prior``.

    Each row is split among the classes in proportion to a power of factor × score. Sinkhorn's
    scaling then pushes the total that each class receives towards its share.
    """
    if copies is None:
        copies = np.ones(len(scores), dtype=int)
    mass = np.average(scores, axis=0, weights=copies)
    sharp_scores = (scores / mass) ** _SHARPNESS
    sharp_factors = np.ones(len(prior))
    for _ in range(_ROUNDS):
        totals = sharp_scores @ sharp_factors
        received = (copies / totals) @ sharp_scores
        sharp_factors = prior / received
        sharp_factors /= sharp_factors.max()
    return sharp_factors ** (1 / _SHARPNESS) / mass


def choose_factors(W: Graph, scores: Floats, copies: Indices, labels: int) -> Floats:
    """Return the power of 1 / mean score under which the classes fit the graph best.

    A class may also score low because it is small. Enlarging it then moves its boundary out of a
    gap and into a cluster, where random walks cross it more often.

    One label lies on a fringe by chance, but several hardly all do. So with m of the ``labels``
    for each class we expect the power 1/m, and another must fit clearly better to be chosen.
    """
    mass = np.average(scores, axis=0, weights=copies)
    expected = len(mass) / labels

    def misfit(power: float) -> float:
        handicap = _HANDICAP ** abs(power - expected)
        return handicap * leakage(W, scores / mass**power, copies)

    return mass ** -min(_MASS_POWERS, key=misfit)


def leakage(W: Graph, scores: Floats, copies: Indices) -> float:
    """Return how often a random step leaves its class, relative to a jump to a random row.

    A vertex's class is that of its largest score. Without the comparison, it would be best to give
    nearly all rows to one class.
    """
    classes = scores.argmax(axis=1)
    shares = np.bincount(classes, weights=copies) / copies.sum()
    by_jump = 1 - (shares**2).sum()
    if by_jump == 0:
        return np.inf
    start = np.repeat(np.arange(len(classes)), np.diff(W.indptr))
    leaves = classes[start] != classes[W.indices]
    step_chance = W.data / W.sum(axis=1)[start]
    by_step = (copies[start] * step_chance)[leaves].sum() / copies.sum()
    return float(by_step / by_jump)
