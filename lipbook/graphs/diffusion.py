"""Weights under which no single edge is a short cut between two clusters.

A maximum follows the best path, however lonely. A random walk takes all paths, and hardly notices
one edge. So an edge is made long if the walks that start at its two ends go to different places.
"""

from functools import partial

import numpy as np
from scipy import sparse

from lipbook._checks import Floats
from lipbook._threads import in_threads
from lipbook.graphs.validate import Graph

# These were chosen on the data sets that benchmarks/labelled_sets.py lists for tuning.
_TIMES = (10, 120)  # The short walk sees narrow gaps, and the long one whole clusters.
_LAZINESS = 0.25  # The chance to stay put. Without it a walk may swing between two sets for ever.
_PROBES = 32  # They estimate a distance to about 1/√(2·32), an eighth.
_BLOCK = 8  # Probes that walk together on one core: a cache line for each vertex.
_MIXED = 1e-4  # Walks that differ by less have mixed, and say nothing more about their edge.


def diffusion_weights(W: Graph, radius: Floats) -> Graph:
    """Return W with each weight divided by r(x) r(y), and by √D_t(x, y) for a short and a long t.

    D_t is the distance between the laws of walks of t steps from x and from y, each scaled to
    length one. Those have n entries each. Their products with a few fixed random vectors are about
    as far apart, and take only t sparse products to compute.
    """
    n = W.shape[0]
    if n == 1:
        return W
    x = np.repeat(np.arange(n), np.diff(W.indptr))
    y = W.indices
    degree = W.sum(axis=1)
    moves = sparse.diags_array((1 - _LAZINESS) / degree) @ W
    step = moves + _LAZINESS * sparse.eye_array(n, format="csr")

    weights = W.data / (radius[x] * radius[y])
    # Dealt out by degree, the random numbers do not depend on the order of the data's columns.
    by_degree = np.argsort(degree.astype(np.float32), kind="stable")
    probes = np.empty((n, _PROBES))
    probes[by_degree] = np.random.default_rng(0).normal(size=(n, _PROBES))
    blocks = np.hsplit(probes, _PROBES // _BLOCK)
    for steps in np.diff([0, *_TIMES]):
        blocks = in_threads(partial(_walk, step, steps), blocks)
        probes = np.hstack(blocks)
        directions = probes / np.linalg.norm(probes, axis=1, keepdims=True)
        squares = sum((column[x] - column[y]) ** 2 for column in directions.T.copy())
        separation = np.sqrt(squares) + _MIXED
        weights /= np.sqrt(separation)
    return Graph((weights, W.indices, W.indptr), shape=W.shape)


def _walk(step: Graph, steps: int, values: Floats) -> Floats:
    """Return the values that a walk from each vertex expects to find after so many steps."""
    for _ in range(steps):
        values = step @ values
    return values
