"""All that a live picture computes: one function, from a `Question` to an `Answer`.

A notebook calls it as it stands. The site compiles it to WebAssembly, so it keeps to what Numba
knows of Python and NumPy, and it passes only numbers and arrays.
"""

from typing import NamedTuple

import numpy as np

from lipbook._checks import Floats, Indices, Mask
from lipbook.graphs import Graph, geometric_graph
from lipbook.graphs.dijkstra import new_search, spread
from lipbook.graphs.infinity import unchecked_infinity_laplacian
from lipbook.graphs.steepest import steepest_of_all, steepest_through
from lipbook.kernels import Kernel, as_kernel
from lipbook.solver.driver import certified_solution
from lipbook.theory.assumptions import scale_conditions
from lipbook.theory.bounds import bound_terms

KERNELS = ("constant", "gaussian", "singular")

_MOST_DRAWN_ENTRIES = 60_000  # More edges than half of this are a blur, and slow to draw.
_ROUNDING = 1e-9  # A smaller height or length counts as zero.


class Question(NamedTuple):
    """A scene, and what is known of its cloud."""

    points: Floats  # Shape (n, 2).
    labels: Floats  # Shape (m, 3): x₁, x₂ and the value.
    probe: Floats
    apex: Floats
    gap: Floats  # The widest gap in the cloud: its centre, and its radius δₙ.
    kernel: float  # Its place in `KERNELS`.
    edges: float  # Not 0 if they are wanted,
    paths: float  # and likewise the steepest paths,
    cone: float  # and the cone.
    h: float
    eps: float
    slope: float
    sigma: float  # σ_φ(h).
    reach: float  # r_Ω.


class Answer(NamedTuple):
    """What there is to draw. A set of vertices is a list of indices. Any list may be empty."""

    labeled: Indices  # The vertex of each label.
    u: Floats  # NaN where no label can be reached.
    error_bound: float
    piece: Indices  # For each vertex the number of its connected piece, from 0.
    mean_degree: float
    indptr: Indices  # The graph, if its edges are to be drawn.
    indices: Indices
    steepest: Indices  # The steepest path of all,
    steepest_slope: float  # and its slope.

    centre: int  # The vertex nearest to the probe. The next five belong to it.
    neighbours: Indices
    path: Indices
    ball: Indices
    ring: Floats  # For each vertex of the ball its distance, in units of h and rounded up.
    extremes: Indices  # Where u is least and greatest in the ball.

    tip: int  # The vertex nearest to the apex.
    from_tip: Floats
    rim: Indices  # The ball's boundary.
    contact: Indices  # Where a cone, lowered onto u over the ball and its rim, first touches.

    gap: Floats
    conditions: Floats  # For each of (2.17a–c) its two sides, and 1 if it holds.
    terms: tuple[float, ...]  # Those under the root in Theorem 2.2, and the whole bound.


def respond(question: Question) -> Answer:
    """Build the graph, solve on it, and look at the solution from the probe and the apex."""
    points = question.points
    kernel = kernel_at(int(question.kernel))
    W = geometric_graph(points, question.h, kernel)
    piece = _number_pieces(W)

    labeled, values = _place_labels(points, question.labels)
    u, error_bound = _solve_where_possible(W, piece, labeled, values)
    centre = int(_squared_distances(points, question.probe).argmin())

    steepest = labeled[:0]
    path = labeled[:0]
    if question.paths and len(labeled) > 0:
        is_label = np.zeros(len(points), dtype=bool)
        is_label[labeled] = True
        steepest = steepest_of_all(W, u, is_label)
        path = steepest_through(W, u, is_label, centre)

    distance = _distance_from(W, centre, question.eps + _ROUNDING)
    ball: Indices = np.flatnonzero(np.isfinite(distance))

    tip = int(_squared_distances(points, question.apex).argmin())
    from_tip = u[:0]
    rim = ball[:0]
    contact = ball[:0]
    if question.cone:
        from_tip = _distance_from(W, tip, np.inf)
        rim = _boundary(W, ball)
        if piece[tip] == piece[centre] and not np.isnan(u[centre]):
            contact = _contact(u, from_tip, question.slope, ball, rim)

    draws_edges = (question.edges != 0 or piece.max() > 0) and W.nnz <= _MOST_DRAWN_ENTRIES
    drawn_rows = len(W.indptr) if draws_edges else 0
    drawn_entries = W.nnz if draws_edges else 0
    delta = question.gap[2]
    return Answer(
        labeled=labeled,
        u=u,
        error_bound=error_bound,
        piece=piece,
        mean_degree=W.nnz / len(points),
        indptr=W.indptr[:drawn_rows],
        indices=W.indices[:drawn_entries],
        steepest=steepest,
        steepest_slope=_slope_along(W, u, steepest),
        centre=centre,
        neighbours=W.indices[W.indptr[centre] : W.indptr[centre + 1]],
        path=path,
        ball=ball,
        ring=np.ceil(distance[ball] / question.h - _ROUNDING),
        extremes=_extremes(u, ball),
        tip=tip,
        from_tip=from_tip,
        rim=rim,
        contact=contact,
        gap=question.gap,
        conditions=_conditions(question, delta, kernel.t0),
        terms=bound_terms(delta, question.h, question.eps, question.sigma, 1 / 3),
    )


def kernel_at(place: int) -> Kernel:
    """Return the kernel at this place of `KERNELS`."""
    return as_kernel(KERNELS[place])


def _squared_distances(points: Floats, place: Floats) -> Floats:
    """Return the squared distance from each point to a place in the plane."""
    return (points[:, 0] - place[0]) ** 2 + (points[:, 1] - place[1]) ** 2


def _distance_from(W: Graph, source: int, limit: float) -> Floats:
    """Return the graph distance from a vertex, with ∞ where it exceeds the limit."""
    search = new_search(W)
    search.height[source] = 0
    spread(search, np.full(1, source), 1.0, limit, _never_stop())
    return search.height


def _number_pieces(W: Graph) -> Indices:
    """Return the number of each vertex's connected piece. A level cone spreads it."""
    search = new_search(W)
    pieces = 0
    for x in range(W.shape[0]):
        if search.height[x] == np.inf:
            search.height[x] = pieces
            spread(search, np.full(1, x), 0.0, np.inf, _never_stop())
            pieces += 1
    return search.height.astype(np.int64)


def _never_stop() -> Mask:
    """Return a flag that nobody sets. Each call here is short."""
    return np.zeros(1, dtype=bool)


def _boundary(W: Graph, vertices: Indices) -> Indices:
    """Return a set's boundary. Only there does the set's indicator function rise more than fall."""
    indicator = np.zeros(W.shape[0])
    indicator[vertices] = 1
    return np.flatnonzero(unchecked_infinity_laplacian(W, indicator) > 0)


def _place_labels(points: Floats, labels: Floats) -> tuple[Indices, Floats]:
    """Give each label in turn the nearest vertex that has none yet. Return those and the values."""
    labeled = np.empty(len(labels), dtype=np.int64)
    for k in range(len(labels)):
        squares = _squared_distances(points, labels[k])
        squares[labeled[:k]] = np.inf
        labeled[k] = squares.argmin()
    return labeled, labels[:, 2].copy()


def _solve_where_possible(
    W: Graph, piece: Indices, labeled: Indices, values: Floats
) -> tuple[Floats, float]:
    """Return the solution, with NaN on the pieces that have no label, and its error bound."""
    if len(labeled) == 0:
        return np.full(W.shape[0], np.nan), 0.0
    has_label = np.zeros(len(piece), dtype=bool)
    has_label[piece[labeled]] = True
    # A label on each stranded vertex makes the problem well posed, and reaches no other vertex.
    stranded = np.flatnonzero(~has_label[piece])
    all_labeled = np.concatenate((labeled, stranded))
    all_values = np.concatenate((values, np.full(len(stranded), values[0])))
    u, error_bound = certified_solution(W, all_labeled, all_values, _never_stop())
    u[stranded] = np.nan
    return u, error_bound


def _slope_along(W: Graph, u: Floats, path: Indices) -> float:
    """Return the slope of a path's first edge, or 0 if it has none."""
    if len(path) < 2:
        return 0.0
    row = slice(W.indptr[path[0]], W.indptr[path[0] + 1])
    weight = W.data[row][W.indices[row] == path[1]][0]
    return float(weight * (u[path[1]] - u[path[0]]))


def _extremes(u: Floats, ball: Indices) -> Indices:
    """Return where u is least and greatest in a ball, unless the ball reaches no label."""
    if np.isnan(u[ball[0]]):
        return ball[:0]
    extremes = np.empty(2, dtype=np.int64)
    extremes[0] = ball[u[ball].argmin()]
    extremes[1] = ball[u[ball].argmax()]
    return extremes


def _contact(u: Floats, distance: Floats, slope: float, ball: Indices, rim: Indices) -> Indices:
    """Return where u − slope·distance is greatest on the closure. The rim wins a tie."""
    closure = np.concatenate((rim, ball))
    height = u[closure] - slope * distance[closure]
    height[: len(rim)] += _ROUNDING
    return np.full(1, closure[height.argmax()])


def _conditions(question: Question, delta: float, t0: float) -> Floats:
    """Return the two sides of each condition of Assumption 4, and whether it holds."""
    conditions = scale_conditions(
        delta, question.h, question.eps, t0, question.sigma, question.reach
    )
    table = np.empty(9)
    for k, (left, right, strict) in enumerate(conditions):
        table[3 * k] = left
        table[3 * k + 1] = right
        table[3 * k + 2] = left < right if strict else left <= right
    return table
