"""The weights from random walks, against the walks' exact laws."""

import numpy as np
from scipy.spatial.distance import cdist

import lipbook as lb
from lipbook.graphs import as_graph
from lipbook.graphs.diffusion import diffusion_weights


def test_the_weights_are_near_those_of_the_exact_walks():
    rng = np.random.default_rng(0)
    W = lb.knn_graph(rng.random((400, 2)), 6)
    radius = rng.uniform(1, 9, 400)
    x, y = W.nonzero()
    step = 0.25 * np.eye(400) + 0.75 * W.toarray() / W.sum(axis=1)[:, None]
    exact = W.data / (radius[x] * radius[y])
    for time in 10, 120:
        laws = np.linalg.matrix_power(step, time)
        exact /= np.sqrt(np.sqrt(2 * cdist(laws, laws, "cosine")[x, y]) + 1e-4)
    found = diffusion_weights(W, radius)
    assert (found != found.T).nnz == 0
    misses = np.log(found.data / exact)
    assert abs(misses.mean()) < 0.1
    assert misses.std() < 0.175


def test_one_stray_edge_is_no_short_cut():
    """Two rings touch at the second label. Plain lengths give it a part of the first ring."""
    ring = sum(np.roll(np.eye(30), shift, axis=0) for shift in (-3, -2, -1, 1, 2, 3))
    W = np.kron(np.eye(2), ring)
    W[15, 30] = W[30, 15] = 1
    W = as_graph(W)
    for graph, is_right in (W, False), (diffusion_weights(W, np.ones(60)), True):
        u = lb.solve(graph, [0, 30], [0, 1]).u
        assert np.array_equal(u > 0.5, np.arange(60) >= 30) == is_right
