"""The symmetric k-nearest-neighbour graph.

Neighbours are sought among the distinct points, the *sites*. `knn_lengths` says which pairs are
joined, and how far apart they are. `knn_graph` and the estimators each turn that into weights.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lipbook._checks import Floats, Indices, as_count
from lipbook._machine import require_memory
from lipbook._threads import interruptibly
from lipbook.graphs.axes import Axes
from lipbook.graphs.features import Metric, Rows, as_rows, is_euclidean, search
from lipbook.graphs.neighbours import Progress
from lipbook.graphs.validate import Graph
from lipbook.graphs.weights import apply_kernel
from lipbook.kernels import KernelLike, as_kernel

_BYTES_PER_PAIR = 100.0  # The peak, which is reached while the pairs are made symmetric.
_BYTES_PER_SPARE = 40.0  # A candidate's distance, index, rating and rank, and one temporary.


class Sites(NamedTuple):
    """The distinct points of a cloud. Euclidean ones are scaled, so that no square overflows."""

    points: Rows
    exponent: int  # They were multiplied by 2 to this power, which does not round.
    of_point: Indices  # The site of each point of the cloud.


def knn_graph(
    points: Any, k: int = 10, kernel: KernelLike = "gaussian", *, metric: Metric = "euclidean"
) -> Graph:
    """Join two points if either is among the other's k nearest.

    The weight is η(|x − y| / max(r(x), r(y))), where r is the distance to a point's k-th nearest
    distinct neighbour. Repeats never crowd out other neighbours: a point is also joined to one copy
    of each of its k nearest distinct neighbours. With k ≥ n − 1 the graph is complete.

    Since r is small where the points are dense, such lengths count steps and not distance, and the
    solution is steepest in clusters. With ``kernel="distance"`` the weight is 1/|x − y|, so that
    each edge has its true length. Chapter 14 compares the two.

    Parameters
    ----------
    points
        Shape (n, d), in any dimension, as a dense or a SciPy sparse array.
    k
        How many neighbours each point chooses.
    kernel
        The profile η, as for `geometric_graph`, or ``"distance"``.
    metric
        What |x − y| means: any metric of scikit-learn's ``NearestNeighbors``, or a function of two
        rows. ``"cosine"`` is the distance between rows scaled to length one, √(2 − 2 cos).

    Returns
    -------
    scipy.sparse.csr_array
        The symmetric weights, of shape (n, n).

    Raises
    ------
    ValueError
        If k < 1, a point is not finite, the metric is unknown,
        or the graph would not fit in memory.

    Examples
    --------
    >>> lb.knn_graph([[0.0], [1.0], [3.0], [7.0]], k=1, kernel="constant").toarray()
    array([[0., 1., 0., 0.],
           [1., 0., 1., 0.],
           [0., 1., 0., 1.],
           [0., 0., 1., 0.]])
    """
    points = as_rows(points, metric)
    true_lengths = isinstance(kernel, str) and kernel.lower() == "distance"
    kernel = as_kernel("singular" if true_lengths else kernel)
    k = as_count(k, "k")
    sites = find_sites(points, metric)
    W, radius = knn_lengths(sites.points, sites.of_point, k, metric)
    if true_lengths:
        longest = W.data.max(initial=0) or 1.0
        W.data /= longest  # A kernel is zero beyond 1.
        with np.errstate(over="ignore"):
            return apply_kernel(W, kernel, factor=np.ldexp(1 / longest, sites.exponent))
    radius = np.maximum(radius, np.finfo(float).tiny)  # It is 0 if there is only one site.
    W.data /= np.maximum(np.repeat(radius, np.diff(W.indptr)), radius[W.indices])
    return apply_kernel(W, kernel)


def find_sites(
    points: Rows, metric: Metric, key: Callable[[Floats], NDArray[Any]] = np.asarray
) -> Sites:
    """Return the distinct rows, in the order of their bytes, or if dense of their ``key``'s.

    That order settles ties between neighbours, so the order of the points themselves does not.
    """
    if sparse.issparse(points):
        spans = [slice(start, end) for start, end in pairwise(points.indptr)]
        keys = [points.indices[span].tobytes() + points.data[span].tobytes() for span in spans]
        rows = np.array(keys, dtype=object)
    else:
        table = key(points + 0.0)  # Adding 0 turns −0 into 0, so equal points have equal bytes.
        rows = table.view(f"V{table[0].nbytes}").ravel()
    _, first, of_point = interruptibly(
        lambda: np.unique(rows, return_index=True, return_inverse=True), points.size
    )
    exponent = 0
    if is_euclidean(metric):
        _, magnitude = np.frexp(abs(points).max())
        exponent = -int(magnitude)
    return Sites(scaled(points[first], exponent), exponent, of_point)


def scaled(points: Rows, exponent: int) -> Rows:
    """Return the points times 2 to this power."""
    if not sparse.issparse(points):
        return np.ldexp(points, exponent)
    entries = (np.ldexp(points.data, exponent), points.indices, points.indptr)
    return sparse.csr_array(entries, shape=points.shape)


def knn_lengths(
    sites: Rows,
    site_of: Indices,
    k: int,
    metric: Metric | Axes,
    progress: Progress = lambda count: None,
    spare: int = 0,
) -> tuple[Graph, Floats]:
    """Return the length of each edge, and each vertex's distance to its k-th nearest other site.

    Vertex x lies at ``sites[site_of[x]]``. An edge within one site is a stored zero. A site looks
    at ``spare`` further ones, and `shun_hubs` chooses among them all.
    """
    n = len(site_of)
    k = min(k, n - 1)
    what = f"A graph with up to {n * k:.2g} edges"
    needed = n * (_BYTES_PER_PAIR * k + _BYTES_PER_SPARE * spare)
    require_memory(needed, what, "Use a smaller k, the number of neighbours.")
    with_itself = min(k + 1, sites.shape[0])
    candidates = min(with_itself + spare, sites.shape[0])
    distance, near = search(sites, sites, candidates, metric, progress)
    radius = distance[:, with_itself - 1]
    distance, near = shun_hubs(distance, near, radius, with_itself)
    distance = distance[site_of]
    choice, y = _choose_copies(near, site_of, k)
    x = choice // near.shape[1]

    # Sparse arithmetic drops zeros, so an entry holds its choice, from 1, until W is symmetric.
    proper = x != y
    ends = (x[proper].astype(np.int32), y[proper].astype(np.int32))
    chosen = Graph((choice[proper] + 1, ends), shape=(n, n))
    W = chosen.maximum(chosen.T)
    W.data = distance.ravel()[W.data - 1]
    return W, radius[site_of]


def shun_hubs(distance: Floats, near: Indices, radius: Floats, k: int) -> tuple[Floats, Indices]:
    """Keep in each row of a search the nearest, and in all the k with the least |x − y|² − r(y)²/2.

    In many dimensions a few central points, the *hubs*, are among the nearest of very many others,
    of all classes. A hub has a small radius r, so here it must be all the nearer to be chosen.
    """
    if near.shape[1] == k:
        return distance, near
    rating = distance**2 - radius[near] ** 2 / 2
    rating[:, 0] = -np.inf
    by_rating = np.argsort(rating, axis=1, kind="stable")
    kept = np.sort(by_rating[:, :k], axis=1)
    return np.take_along_axis(distance, kept, axis=1), np.take_along_axis(near, kept, axis=1)


def _choose_copies(near: Indices, site_of: Indices, k: int) -> tuple[Indices, Indices]:
    """Join each vertex to those at its near sites that are among its k nearest, or else to one.

    Return, for each such edge, its position in ``near[site_of].ravel()``, and its far end.
    """
    copies = np.bincount(site_of)
    available = copies[near]
    nearer = np.cumsum(available, axis=1) - available
    taken = np.clip(k + 1 - nearer, 1, available)[site_of].ravel()
    choice = np.repeat(np.arange(len(taken)), taken)
    copy_number = np.arange(len(choice)) - _starts(taken)[choice]
    far_site = near[site_of].ravel()[choice]
    by_site = np.argsort(site_of, kind="stable")
    return choice, by_site[_starts(copies)[far_site] + copy_number]


def _starts(sizes: Indices) -> Indices:
    """Return where each of some groups starts, if they are laid end to end."""
    return np.cumsum(sizes) - sizes
