"""Rows of features, dense or sparse, and their nearest neighbours in any metric.

The cosine metric is the Euclidean one between rows of length one. That has the same neighbours as
1 − cos, and unlike it obeys the triangle inequality, as lengths in a graph should.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from lipbook._checks import Floats, Indices, as_finite, as_points
from lipbook._machine import require_memory
from lipbook._threads import in_threads
from lipbook.graphs.axes import Axes
from lipbook.graphs.neighbours import Progress, nearest

Metric = str | Callable[[Floats, Floats], float]
Rows = Any  # A dense array of doubles, or a sparse one in CSR form.

_MOST_DENSE_COLUMNS = 1000  # Up to here the dense search is the quicker, whatever the zeros.
_BYTES_PER_DENSE_ENTRY = 48  # The rows, and the copies that sorting and searching make.
_BATCH = 1024  # Queries in one call to scikit-learn: it cannot be stopped, and shows no progress.


def is_euclidean(metric: Metric) -> bool:
    """Tell whether rows from `as_rows` are compared by their straight distance."""
    return metric in ("euclidean", "cosine")


def as_rows(X: Any, metric: Metric) -> Rows:
    """Return the features in the form in which they are compared. X is never changed."""
    if metric == "precomputed":
        raise ValueError(
            "metric='precomputed' is not offered: turn the distances into weights yourself, and "
            "pass that graph to `solve`, or to an estimator with affinity='precomputed'"
        )
    rows = _from_sparse(X) if sparse.issparse(X) else as_points(X)
    return _of_length_one(rows) if metric == "cosine" else rows


def _from_sparse(X: Any) -> Rows:
    """Return a dense array if there are few columns, and else a tidy sparse one."""
    if X.ndim != 2 or 0 in X.shape:
        raise ValueError(f"sparse points must have shape (n, d) with n, d ≥ 1, not {X.shape}")
    rows = sparse.csr_array(X, copy=True)
    rows.data = as_finite(rows.data, "the stored entries of the points")
    if rows.shape[1] <= _MOST_DENSE_COLUMNS:
        needed = _BYTES_PER_DENSE_ENTRY * rows.shape[0] * rows.shape[1]
        require_memory(needed, "The search for neighbours", "Use fewer rows or columns.")
        return rows.toarray()
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


def _of_length_one(rows: Rows) -> Rows:
    """Return the rows scaled to length one.

    A row of zeros points along a new axis. At the origin, it would be a short cut between all rows.
    """
    peaks = abs(rows).max(axis=1)
    if sparse.issparse(rows):
        peaks = peaks.toarray().ravel()
    is_zero = peaks == 0
    rows = sparse.diags_array(1 / np.where(is_zero, 1, peaks)) @ rows  # Now no square overflows.
    lengths = np.sqrt((rows * rows).sum(axis=1))
    rows = sparse.diags_array(1 / np.where(is_zero, 1, lengths)) @ rows
    if not sparse.issparse(rows):
        return np.column_stack([rows, is_zero])
    new_axis = sparse.csr_array(is_zero[:, None])
    return sparse.hstack([rows, new_axis], format="csr").sorted_indices()


def search(
    points: Rows,
    queries: Rows,
    k: int,
    metric: Metric | Axes,
    progress: Progress = lambda count: None,
) -> tuple[Floats, Indices]:
    """Return the distances to each query's k nearest points, ascending, and their indices.

    With `Axes`, the k nearest by the straight distance are measured again by its ``length``. A
    search in that length itself could not use matrix products, which make the straight one quick.
    """
    if sparse.issparse(points):
        queries = sparse.csr_array(queries)
    elif sparse.issparse(queries):
        queries = queries.toarray()

    if isinstance(metric, Axes):
        _, found = _candidates(points, queries, k, "euclidean", progress)
        distances = _measure(points, queries, found, metric.length)
    else:
        distances, found = _candidates(points, queries, k, metric, progress)
        if is_euclidean(metric) and sparse.issparse(points):
            # scikit-learn leaves equal rows 1e-8 apart.
            distances = _measure(points, queries, found, _straight_length)
    order = np.argsort(distances, axis=1, kind="stable")
    return np.take_along_axis(distances, order, axis=1), np.take_along_axis(found, order, axis=1)


def _candidates(
    points: Rows, queries: Rows, k: int, metric: Metric, progress: Progress
) -> tuple[Floats, Indices]:
    """Return the distances and indices of the k nearest, from the search that suits the rows."""
    if is_euclidean(metric) and not sparse.issparse(points):
        return nearest(points, queries, k, progress)

    from sklearn.neighbors import NearestNeighbors  # It takes a second to import.

    index = NearestNeighbors(n_neighbors=k, metric="euclidean" if is_euclidean(metric) else metric)
    index.fit(points)
    distances = np.empty((queries.shape[0], k))
    found = np.empty((queries.shape[0], k), dtype=np.intp)
    for first in range(0, queries.shape[0], _BATCH):
        batch = slice(first, first + _BATCH)
        distances[batch], found[batch] = index.kneighbors(queries[batch])
        progress(len(found[batch]))
    if not (np.isfinite(distances) & (distances >= 0)).all():
        raise ValueError(f"the metric {metric!r} gives some rows a negative distance, or none")
    return distances, found


def _measure(
    points: Rows, queries: Rows, found: Indices, length: Callable[[Rows], Floats]
) -> Floats:
    """Return the length of the step from each query to each of the points found for it."""

    def of_batch(first: int) -> Floats:
        batch = slice(first, first + _BATCH)
        starts = queries[batch]
        return np.column_stack([length(points[ends] - starts) for ends in found[batch].T])

    return np.vstack(in_threads(of_batch, range(0, len(found), _BATCH)))


def _straight_length(steps: Rows) -> Floats:
    return np.sqrt((steps * steps).sum(axis=1))
