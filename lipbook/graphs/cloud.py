"""The k-nearest-neighbour graph as the estimators need it: connected, and open to new points."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from lipbook import kernels
from lipbook._checks import Floats, Indices
from lipbook._threads import interruptibly
from lipbook.graphs.axes import Axes
from lipbook.graphs.features import Metric, Rows, as_rows, is_euclidean, search
from lipbook.graphs.knn import find_sites, knn_lengths, scaled, shun_hubs
from lipbook.graphs.neighbours import Progress
from lipbook.graphs.validate import Graph

Weigh = Callable[[Floats, Floats, Floats], Floats]  # From |x − y|, r(x) and r(y) to a weight.

# The sites lie in [−1, 1]. Between these two distances, no weight overflows or underflows.
_NEAREST = 1e-100
_FARTHEST = 1e50
_NARROWEST = 1e-12  # The axes of a narrower cloud may be lost in rounding.
_SAMPLE = 5000  # Bridges are sought among about this many sites, which keeps that search brief.
_TAIL = 3**0.5  # In radii. Here the Gaussian has fallen to e⁻²⁴, and its tail takes over.
_GAUSSIAN = kernels.gaussian(48**-0.5)  # A quarter of a radius wide, in units of _TAIL.


def sharp_weights(distance: Floats, r_x: Floats, r_y: Floats) -> Floats:
    """Return exp(−8t²) for t = |x − y|/√(r(x) r(y)), where r is a point's k-th neighbour distance.

    Beyond t² = 3 the weight falls like 1/t, so that outliers and bridges never get weight zero.
    """
    reach = distance / np.sqrt(r_x * r_y) / _TAIL
    return _GAUSSIAN(np.minimum(reach, 1)) / np.maximum(reach, 1)


def mild_weights(distance: Floats, r_x: Floats, r_y: Floats) -> Floats:
    """Return exp(−4t²), the root of the sharp weights, on which a random walk moves more freely."""
    return np.sqrt(sharp_weights(distance, r_x, r_y))


def euclidean_weights(distance: Floats, r_x: Floats, r_y: Floats) -> Floats:
    """Return 1/|x − y|, which gives each edge its Euclidean length."""
    return 1 / distance


class Cloud:
    """The distinct rows of X, and their ``graph``. Row i is the vertex ``sites.of_point[i]``.

    Each chooses k neighbours among its k + ``spare`` nearest, as `knn_lengths` says. With spare
    ones, it has ``axes`` if the metric is Euclidean or cosine. Euclidean lengths then follow them.
    """

    def __init__(
        self, X: Rows, k: int, metric: Metric, weigh: Weigh, progress: Progress, spare: int = 0
    ) -> None:
        self.metric = metric
        self.k = k
        self.spare = spare
        self.weigh = weigh
        self.sites = find_sites(as_rows(X, metric), metric, key=_ascending_bytes)
        points = self.sites.points
        n = points.shape[0]
        has_axes = spare > 0 and is_euclidean(metric) and _width(points) > _NARROWEST
        self.axes = interruptibly(lambda: Axes(points), points.size) if has_axes else None
        self._ruler: Metric | Axes = metric
        if self.axes is not None and metric == "euclidean":  # Texts do better with the cosine.
            self._ruler = self.axes
        lengths, radius = knn_lengths(points, np.arange(n), k, self._ruler, progress, spare)
        progress(X.shape[0] - n)  # Repeated rows need no search.
        lengths.data = np.maximum(lengths.data, _NEAREST)
        self.radius = np.maximum(radius, _NEAREST)

        self.graph = _connect(lengths, points, self._ruler)
        r_x = np.repeat(self.radius, np.diff(self.graph.indptr))
        r_y = self.radius[self.graph.indices]
        self.graph.data = weigh(self.graph.data, r_x, r_y)

    def attach(self, X: Rows) -> Graph:
        """Return the weights from new rows to the k sites that they choose, or to an equal one."""
        points = self.sites.points
        n = points.shape[0]
        queries = scaled(as_rows(X, self.metric), self.sites.exponent)
        entries = queries.data if sparse.issparse(queries) else queries
        np.clip(entries, -_FARTHEST, _FARTHEST, out=entries)
        k = min(self.k, n)
        distance, near = search(points, queries, min(k + self.spare, n), self._ruler)
        radius = np.maximum(distance[:, [k - 1]], _NEAREST)
        distance, near = shun_hubs(distance, near, self.radius, k)
        distance = np.maximum(distance, _NEAREST)
        weights = self.weigh(distance, radius, self.radius[near])
        at_a_site = distance[:, 0] == _NEAREST
        weights[at_a_site, 1:] = 0
        rows = np.repeat(np.arange(len(near)), near.shape[1])
        return Graph((weights.ravel(), (rows, near.ravel())), shape=(len(near), n))


def _width(points: Rows) -> float:
    """Return the longest side of the box round the points."""
    sides = points.max(axis=0) - points.min(axis=0)
    return float(sides.max())


def _ascending_bytes(X: Floats) -> Indices:
    """Return integers whose bytes sort as the numbers do, and many times quicker than rows of X."""
    bits = X.view(np.uint64)
    sign_bit = np.uint64(1 << 63)
    return np.where(X < 0, ~bits, bits | sign_bit).astype(">u8")


def _connect(lengths: Graph, points: Rows, metric: Metric | Axes) -> Graph:
    """Return the lengths with bridges that join all pieces, by Borůvka's algorithm."""
    while True:
        count, piece = csgraph.connected_components(lengths, directed=False)
        if count == 1:
            return lengths
        bridges = _shortest_ways_out(points, piece, metric)
        lengths = lengths + bridges.maximum(bridges.T)


def _shortest_ways_out(points: Rows, piece: Indices, metric: Metric | Axes) -> Graph:
    """Return the length of the shortest edge from each piece to another, among a sample."""
    n = len(piece)
    _, one_of_each = np.unique(piece, return_index=True)
    sample = np.union1d(one_of_each, np.arange(0, n, 1 + n // _SAMPLE))

    # Two pieces differ in some binary digit of their numbers, so a few searches cover all pairs.
    starts = []
    ends = []
    gaps = []
    for digit in range(int(piece.max()).bit_length()):
        is_set = (piece[sample] >> digit) % 2 == 1
        for side in (is_set, ~is_set):
            here = sample[side]
            there = sample[~side]
            distance, near = search(points[there], points[here], 1, metric)
            starts.append(here)
            ends.append(there[near[:, 0]])
            gaps.append(distance[:, 0])
    x = np.concatenate(starts)
    y = np.concatenate(ends)
    length = np.maximum(np.concatenate(gaps), _NEAREST)

    by_length = np.argsort(length, kind="stable")
    _, first_of_piece = np.unique(piece[x[by_length]], return_index=True)
    best = by_length[first_of_piece]
    return Graph((length[best], (x[best], y[best])), shape=(n, n))
