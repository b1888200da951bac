"""Nearest neighbours and their graph, against the dense matrix of all distances."""

import signal
import threading

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

import lipbook as lb
from lipbook.graphs import as_graph
from lipbook.graphs.neighbours import nearest
from tests import keyboard


def distances(points):
    return cdist(points, points) + np.diag(np.full(len(points), np.inf))


def assert_well_formed(W):
    assert type(W) is sparse.csr_array
    assert np.shares_memory(as_graph(W).data, W.data)  # It needed no repair.


@pytest.mark.parametrize("d", [1, 3, 30])
def test_knn_weights(d):
    points = np.random.default_rng(d).normal(size=(700, d))
    r = distances(points)
    radius = np.sort(r, axis=1)[:, 5]
    t = r / np.maximum.outer(radius, radius)
    W = lb.knn_graph(points, 6)
    assert_well_formed(W)
    np.testing.assert_allclose(W.toarray(), np.where(t <= 1, np.exp(-2 * t**2), 0), rtol=1e-12)


def test_repeats_neither_crowd_out_neighbours_nor_fill_the_graph():
    points = np.repeat([0.0, 1.0, 3.0, 7.0], 500)
    W = lb.knn_graph(points, 2)
    assert_well_formed(W)
    assert sparse.csgraph.connected_components(W)[0] == 1
    assert W.nnz <= 2 * 5 * len(points)
    assert W[499, 0] == 1
    assert W[499, 500] == pytest.approx(
        np.exp(-2 / 9)
    )  # Both radii reach two distinct points: 3, 2.


@pytest.mark.parametrize("gap", [1, 1e4, 1e9])
def test_the_search_is_exact_beyond_single_precision(gap):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(1200, 20)) * 1e-3 + gap * rng.integers(2, size=(1200, 1))
    r = cdist(points[:600], points)
    found_distances, found = nearest(points, points[:600], 5)
    assert np.array_equal(found, np.argsort(r, axis=1)[:, :5])
    np.testing.assert_allclose(found_distances, np.sort(r, axis=1)[:, :5], rtol=1e-13)


def test_clouds_of_one_place():
    assert lb.knn_graph([[1.0, 2.0]] * 3).nnz == 6
    assert lb.knn_graph([[0.0, 0.0]]).nnz == 0


def test_a_graph_too_big_for_memory_is_refused():
    points = np.zeros((500_000, 1))
    with pytest.raises(ValueError, match=r"GB of memory.*smaller k"):
        lb.knn_graph(points, 400_000)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lb.knn_graph([0, 1], 0), "k must be a whole number"),
        (lambda: lb.knn_graph([0, 1], 1.5), "k must be a whole number"),
        (lambda: lb.knn_graph([[0, 1], [2]]), "array of numbers"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_tree_answers_every_batch_of_queries():
    points = np.random.default_rng(0).normal(size=(700, 8))
    answered = []
    _, found = nearest(points, points, 50, answered.append)
    assert len(answered) > 1
    assert sum(answered) == 700
    assert np.array_equal(found, np.argsort(cdist(points, points), axis=1)[:, :50])


@pytest.mark.parametrize("d", [8, 20])
def test_ctrl_c_drops_the_rest_of_the_search(d, monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    points = np.random.default_rng(0).normal(size=(6000, d))
    first_batch = threading.Lock()
    interrupted = threading.Event()
    answered = []

    def press_ctrl_c(count):
        answered.append(count)
        if first_batch.acquire(blocking=False):
            keyboard.press_ctrl_c()
        interrupted.wait()

    before = set(threading.enumerate())
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            nearest(points, points, 20, press_ctrl_c)
    finally:
        signal.signal(signal.SIGINT, handler)
        interrupted.set()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert len(answered) <= 2
    assert np.array_equal(nearest(points, points[:9], 1)[1][:, 0], np.arange(9))


def test_the_tree_starts_no_threads_of_its_own(monkeypatch):
    """They would outlive Ctrl-C, and crash Python by writing to freed memory."""
    asked_for = []

    class Tree(KDTree):
        def query(self, *args, workers=1):
            asked_for.append(workers)
            return super().query(*args)

    monkeypatch.setattr("lipbook.domains.blocks.KDTree", Tree)
    lb.knn_graph(np.random.default_rng(0).random((5000, 2)))
    assert set(asked_for) == {1}
