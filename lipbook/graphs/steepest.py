"""Follow the steepest edges of a function until they reach a label."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lipbook._checks import Floats, Indices, Mask
from lipbook._compiled import compiled
from lipbook.graphs.heap import Heap, empty_heap, pop, push
from lipbook.graphs.validate import Graph, GraphLike, as_function, as_graph, as_vertices

# A solution's values are sums along paths, and so are off by some units in their last place.
_ROUNDING = 64 * np.finfo(float).eps
_TINY = np.finfo(float).tiny
_NOWHERE = -1
_CLOSED = -1.0  # In place of a slope, for a vertex to which no edge is open.


class _Trail(NamedTuple):
    """What a climb knows of each vertex."""

    heap: Heap  # The ends of the open edges, with the steepest on top.
    slope: Floats  # That of the steepest open edge to the vertex. Once it is reached, ∞.
    came_from: Indices  # The start of that edge.


def steepest_path(
    W: GraphLike, u: ArrayLike, labeled: ArrayLike, through: int | None = None
) -> Indices:
    """Return the vertices of the steepest path of a solution, from one label up to another.

    The steepest path of all has a constant slope, the Lipschitz constant of the labels. Its ends
    are the two labels that agree least, so if a label is wrong, suspect these first.

    The path through a vertex takes the steepest edge at every step, downhill on one side and uphill
    on the other. Its ends are the labels that account for the vertex's value. If u is constant
    around the vertex, both halves leave that plateau, perhaps along the same edges.

    Parameters
    ----------
    W
        The graph.
    u
        A solution on it, of shape (n,). With several classes, pass one column.
    labeled
        The labelled vertices, as indices or a boolean mask.
    through
        A vertex that the path must visit. By default it is the steepest of all.

    Returns
    -------
    ndarray of int
        The vertices, in the order in which u rises. No label lies between the ends, except
        ``through`` itself.

    Raises
    ------
    ValueError
        If the arguments do not fit the graph, or u has a peak or a pit away from the labels, as no
        solution does.

    Examples
    --------
    >>> points = [0, 1, 2, 3, 4, 5]
    >>> W = lb.geometric_graph(points, h=1)
    >>> labeled = [0, 3, 5]
    >>> u = lb.solve(W, labeled, values=[0, 3, -1]).u
    >>> lb.steepest_path(W, u, labeled)
    array([5, 4, 3])
    >>> lb.steepest_path(W, u, labeled, through=1)
    array([0, 1, 2, 3])
    """
    W = as_graph(W)
    n = W.shape[0]
    u = as_function(u, n)
    is_label = np.zeros(n, dtype=bool)
    is_label[as_vertices(labeled, n, "labeled")] = True
    if not is_label.any():
        raise ValueError("there are no labels: at least one vertex must be labeled")

    if through is None:
        path = steepest_of_all(W, u, is_label)
    else:
        chosen = as_vertices(through, n, "through")
        if len(chosen) != 1:
            raise ValueError(f"through must be one vertex, not {len(chosen)}")
        path = steepest_through(W, u, is_label, int(chosen[0]))
    if len(path) == 0:
        raise ValueError(
            "u is no solution for these labels: its steepest edges lead to a peak, a pit or a "
            "plateau that has no label"
        )
    return path


def steepest_of_all(W: Graph, u: Floats, is_label: Mask) -> Indices:
    """Return the path along the steepest edge, or an empty one if it ends at no label.

    Here and below, u may be NaN on the pieces of the graph that have no label.
    """
    rounding = _rounding_in(u)
    foot, top = _steepest_edge(W.indptr, W.indices, W.data, u, rounding)
    if foot == _NOWHERE:  # Nothing rises, so any label is as steep as a path can be.
        return np.flatnonzero(is_label)[:1]
    down = np.full(1, foot) if is_label[foot] else _way_up(W, -u, is_label, foot, rounding)
    up = np.full(1, top) if is_label[top] else _way_up(W, u, is_label, top, rounding)
    if len(down) == 0 or len(up) == 0:
        return up[:0]
    return np.concatenate((down[::-1], up))


def steepest_through(W: Graph, u: Floats, is_label: Mask, x: int) -> Indices:
    """Return the path through x, or an empty one if it ends at no label."""
    rounding = _rounding_in(u)
    down = _way_up(W, -u, is_label, x, rounding)
    up = _way_up(W, u, is_label, x, rounding)
    if len(down) == 0 or len(up) == 0:
        return up[:0]
    return np.concatenate((down[::-1], up[1:]))


def _rounding_in(u: Floats) -> float:
    """Return the largest difference between two values that may be due to rounding alone."""
    known = u[~np.isnan(u)]
    return float(_ROUNDING * np.abs(known).max() + _TINY)


def _way_up(W: Graph, u: Floats, is_label: Mask, start: int, rounding: float) -> Indices:
    """Return the vertices from ``start`` up the steepest edges to a label, if they lead to one."""
    n = len(u)
    trail = _Trail(empty_heap(n), np.full(n, _CLOSED), np.empty(n, dtype=np.int64))
    end = _climb(W.indptr, W.indices, W.data, u, is_label, start, rounding, trail)
    if end == _NOWHERE:  # A label may be a peak, and no other vertex may.
        return np.full(1 if is_label[start] else 0, start)
    path = np.empty(n, dtype=np.int64)
    first = n - 1
    path[first] = end
    while path[first] != start:
        path[first - 1] = trail.came_from[path[first]]
        first -= 1
    return path[first:]


@compiled
def _steepest_edge(
    indptr: Indices, indices: Indices, weights: Floats, u: Floats, rounding: float
) -> tuple[int, int]:
    """Return the foot and the top of the edge that is sure of the greatest slope, if any rises."""
    foot = _NOWHERE
    top = _NOWHERE
    steepest = 0.0
    for x in range(len(u)):
        for edge in range(np.uint64(indptr[x]), np.uint64(indptr[x + 1])):
            y = np.uint32(indices[edge])
            slope = weights[edge] * (u[y] - u[x] - rounding)
            if slope > steepest:
                steepest = slope
                foot = x
                top = int(y)
    return foot, top


@compiled
def _climb(
    indptr: Indices,
    indices: Indices,
    weights: Floats,
    u: Floats,
    is_label: Mask,
    start: int,
    rounding: float,
    trail: _Trail,
) -> int:
    """Go from ``start`` up the steepest edges, and return the label to which they lead, if any.

    Across a very heavy edge, rounding hides the rise, however steep. So an edge counts with the
    greatest slope that it may have, and until u has surely risen, the edges passed over stay open.
    """
    size = 0
    x = start
    while x == start or not is_label[x]:
        trail.slope[x] = np.inf
        for edge in range(np.uint64(indptr[x]), np.uint64(indptr[x + 1])):
            y = np.uint32(indices[edge])
            slope = weights[edge] * (u[y] - u[x] + rounding)
            if slope >= 0 and slope > trail.slope[y]:
                trail.slope[y] = slope
                trail.came_from[y] = x
                size = push(trail.heap, size, y, -slope)
        if size == 0:
            return _NOWHERE
        x, size = pop(trail.heap, size)
        if u[x] - u[trail.came_from[x]] > rounding:
            while size > 0:
                passed_over, size = pop(trail.heap, size)
                trail.slope[passed_over] = _CLOSED
    return x
