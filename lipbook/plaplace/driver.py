"""The public functions, and the choice between elimination and iteration."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csgraph

from lipbook._checks import Floats, Indices, Mask, as_finite, as_positive
from lipbook._machine import cores, require_memory
from lipbook._threads import in_threads, interruptibly
from lipbook.graphs import Graph, GraphLike, as_graph, as_labels, require_connected
from lipbook.plaplace.elimination import Plan, make_plan, solve_columns
from lipbook.plaplace.iteration import list_edges, solve_linear
from lipbook.plaplace.krylov import NotSolved
from lipbook.plaplace.newton import Guess, follow_newton, has_tiny_rises
from lipbook.plaplace.secant import follow_secants, refine

_SMALL_WORK = 1e9  # Elimination does so many multiplications in a quarter of a second.
# The iteration's steps go with the hops from the labels to the farthest vertex. It takes as long as
# this many of elimination's multiplications, for each hop and edge.
_WORK_PER_HOP = 200
_FEW_HOPS = 15  # With no more, one iteration is over before an elimination has been planned.
_BYTES_PER_ENTRY = 200  # For the iteration, with as many traps as sharp kernels make.
_BYTES_PER_VALUE = 100


def solve_p_laplace(W: GraphLike, labeled: ArrayLike, values: ArrayLike, p: float) -> Floats:
    """Return the u that minimises Σ (w(x, y) |u(x) − u(y)|)^p and agrees with the labels.

    This is (1.1) with weights w^p, so that u tends to the solution of (1.2) as p → ∞. (With weights
    w the limit would forget them.) For Laplace learning with weights w, pass ``W.sqrt()``.

    For p = 2 the equation is linear, and all columns are solved together. However uneven the
    weights, the error is only rounding on small or flat graphs, and on others is checked to be
    below 10⁻¹⁰ of the labels' range. From there each column is followed as p grows, until a step
    is below 10⁻⁹ of that range at every vertex. That is an estimate of the error, not a bound.

    Parameters
    ----------
    W, labeled, values
        As for `lipbook.solve`.
    p : float
        The exponent, at least 2.

    Returns
    -------
    ndarray
        The value at each vertex, of shape (n,), or (n, classes) if ``values`` has columns.

    Raises
    ------
    DisconnectedError
        If some vertex has no path to a label.
    ValueError
        If p < 2, or the work would not fit in memory.
    RuntimeError
        If no method converges, as can happen for p ≥ 100 with weights that are 10²⁵ times apart.

    Examples
    --------
    >>> W = [[0, 1, 0], [1, 0, 2], [0, 2, 0]]
    >>> lb.solve_p_laplace(W, labeled=[0, 2], values=[0, 1], p=2)
    array([0. , 0.8, 1. ])
    >>> lb.solve_p_laplace(W, labeled=[0, 2], values=[0, 1], p=100).round(4)
    array([0.    , 0.6682, 1.    ])
    """
    p = as_positive(p, "p")
    if p < 2:
        raise ValueError(f"p must be at least 2, not {p}")
    W = as_graph(W)
    labeled, values = as_labels(W, labeled, values)
    return _solve(W, labeled, values, p, sources=np.zeros((W.shape[0], *values.shape[1:])))


def solve_laplace(
    W: GraphLike, labeled: ArrayLike, values: ArrayLike, sources: ArrayLike | None = None
) -> Floats:
    """Return the u that agrees with the labels, and elsewhere solves Lu = sources.

    Here Lu(x) = Σ w(x, y) (u(x) − u(y)). Without sources this is Laplace learning, and the same as
    ``solve_p_laplace(W.sqrt(), labeled, values, p=2)``, whose accuracy it has. Poisson learning
    turns its labels into sources that sum to zero. That fixes u only up to a constant, so give one
    of their vertices the value 0.

    Parameters
    ----------
    W, labeled, values
        As for `lipbook.solve`.
    sources : array_like, optional
        Of the shape of the result. Those at labelled vertices have no effect.

    Returns
    -------
    ndarray
        The value at each vertex, of shape (n,), or (n, classes) if ``values`` has columns.

    Raises
    ------
    DisconnectedError
        If some vertex has no path to a label.
    ValueError
        If the sources have another shape, u overflows, or the work would not fit in memory.

    Examples
    --------
    >>> W = [[0, 1, 0], [1, 0, 4], [0, 4, 0]]
    >>> lb.solve_laplace(W, labeled=[0, 2], values=[0, 1])
    array([0. , 0.8, 1. ])
    >>> lb.solve_laplace(W, labeled=[0], values=[0], sources=[-1, 0, 1])
    array([0.  , 1.  , 1.25])
    """
    W = as_graph(W)
    labeled, values = as_labels(W, labeled, values)
    shape = (W.shape[0], *values.shape[1:])
    sources = np.zeros(shape) if sources is None else as_finite(sources, "sources")
    if sources.shape != shape:
        raise ValueError(
            f"sources must have shape {shape}, with a row for each vertex and the columns of "
            f"values, not {sources.shape}"
        )
    return _solve(W.sqrt(), labeled, values, 2, sources)


def _solve(W: Graph, labeled: Indices, values: Floats, p: float, sources: Floats) -> Floats:
    """Return u. It is found for labels that are scaled to [0, 1], and then scaled back."""
    search = partial(csgraph.dijkstra, W, indices=labeled, unweighted=True, min_only=True)
    hops = interruptibly(search, W.nnz).max()
    if hops == np.inf:
        require_connected(W, labeled)
    n = W.shape[0]
    u = np.zeros(sources.shape)
    u[labeled] = values
    free = np.delete(np.arange(n), labeled)
    if len(free) == 0:
        return u

    values = values.reshape(len(labeled), -1)
    sources = sources.reshape(n, -1)[free]
    low = values.min(axis=0)
    half_span = values.max(axis=0) / 2 - low / 2  # The span itself may overflow.
    half_unit = np.where(half_span > 0, half_span, 0.5)
    labels = (values / 2 - low / 2) / half_unit

    rows = interruptibly(lambda: W[free][:, np.append(free, labeled)], W.nnz)
    scaled = _solve_scaled(rows, hops, labels, sources / 2 / half_unit, p)
    if not sources.any():
        scaled = scaled.clip(0, 1)  # The maximum principle holds, whatever the rounding.
    half_rise = half_unit * scaled
    u.reshape(n, -1)[free] = low + half_rise + half_rise
    if not np.isfinite(u).all():
        raise ValueError("u overflows: the sources are too large for these weights")
    return u


def _solve_scaled(rows: Graph, hops: float, labels: Floats, sources: Floats, p: float) -> Floats:
    """Return the unlabelled values: by elimination where that is cheap, and else by iteration.

    Where one of them fails, the other is tried.
    """
    plan = None
    if p > 2 or hops > _FEW_HOPS or rows.shape[0] ** 3 / 3 < _SMALL_WORK:
        plan = make_plan(rows, max(_WORK_PER_HOP * hops * rows.nnz, _SMALL_WORK))
    if plan is None:
        values = _iterate(rows, labels, sources, p)
        if values is None and (plan := make_plan(rows, math.inf)):
            values = _eliminate(rows, plan, labels, sources, p)
    else:
        values = _eliminate(rows, plan, labels, sources, p)
        if values is None:
            values = _iterate(rows, labels, sources, p)
    if values is None:
        raise RuntimeError(
            f"Newton's method and the secant method did not converge for p = {p:.4g}. "
            "Use a smaller p, or `solve` for the limit p → ∞."
        )
    return values


def _eliminate(rows: Graph, plan: Plan, labels: Floats, sources: Floats, p: float) -> Floats | None:
    """Return the unlabelled values, found by elimination. None is failure."""
    if p == 2:
        return solve_columns(rows, plan, labels, sources)
    columns = []
    for column in labels.T:
        guess = follow_newton(rows, plan, column.copy(), p)
        if guess is not None and has_tiny_rises(rows):
            guess = _attempt(partial(_confirm, rows, guess, p))
        if guess is None:
            return None
        columns.append(guess.values)
    return np.column_stack(columns)


def _confirm(rows: Graph, guess: Guess, p: float, stop: Mask) -> Guess:
    """Return Newton's result once it has passed a probe, which tiny rises cannot mislead."""
    edges = list_edges(rows)
    return refine(edges, Guess(guess.values, guess.rises[edges.places]), p, True, stop)


def _iterate(rows: Graph, labels: Floats, sources: Floats, p: float) -> Floats | None:
    """Return the unlabelled values, found by iteration on all cores. None is failure."""
    systems = 1 if p == 2 else min(cores(), labels.shape[1])
    size = _BYTES_PER_ENTRY * rows.nnz * systems + _BYTES_PER_VALUE * sources.size
    require_memory(size, "p-Laplace learning on this graph", "Use fewer edges, or `solve`.")

    def run(stop: Mask) -> Floats:
        edges = list_edges(rows)
        if p == 2:
            return solve_linear(edges, labels, sources, stop)
        follow = partial(follow_secants, edges, p=p, stop=stop)
        return np.column_stack(in_threads(follow, labels.T, stop))

    return _attempt(run)


def _attempt[Result](iteration: Callable[[Mask], Result]) -> Result | None:
    """Return the result of an iteration, or None if it fails. Ctrl-C sets the flag that it gets."""
    stop = np.zeros(1, dtype=bool)
    try:
        [result] = in_threads(iteration, [stop], stop)
    except NotSolved:
        return None
    return result
