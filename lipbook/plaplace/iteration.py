"""The linear equation, solved by iteration in memory proportional to the graph's.

Each edge carries a flux, its conductance times its rise. Each unknown of ``traps.py`` moves a
vertex or a trap, and has the equation that the fluxes out of that set balance. Those within a trap
cancel, and are left out rather than subtracted, so the conductances may be of any sizes.

A small residual alone says little. The error at a vertex is the sum of the residuals that a random
walk from there meets before it reaches a label. So we also find how many steps the walk takes.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lipbook._checks import Floats, Indices, Mask
from lipbook._threads import in_threads
from lipbook.graphs import Graph
from lipbook.plaplace.krylov import NotSolved, solve_roughly, split
from lipbook.plaplace.traps import trap_basis

_TOLERANCE = 1e-10  # For p = 2, as a share of the range of u.
_COLUMNS = 8  # At most so many are solved together. They fill the processor's vectors.
_WALK_RESIDUAL = 0.5  # With this residual, the walk takes at most twice the steps that were found.
# The iteration sees its residual only through the preconditioner, and gathers rounding. So it aims
# at these shares of the residual in turn, each time starting afresh from the true one.
_AIMS = (0.5, 0.1, 1e-2, 1e-3, 1e-4)
_EPSILON = np.finfo(float).eps


class Edges(NamedTuple):
    """Each edge that has an unlabelled end, once. Its rise is u(head) − u(tail)."""

    tails: Indices
    heads: Indices  # Each has a higher number than its tail. The labelled vertices come last.
    log_weights: Floats
    places: Indices  # In the graph's rows.
    of_values: sparse.csr_array  # Times the unlabelled values, this gives their part of the rises.
    of_labels: sparse.csr_array  # And likewise for the labels.


def list_edges(rows: Graph) -> Edges:
    """Return the edges of a graph of which these are the first rows, the unlabelled vertices'."""
    free, n = rows.shape
    tails = np.repeat(np.arange(free, dtype=rows.indices.dtype), np.diff(rows.indptr))
    places = np.flatnonzero(tails < rows.indices)
    tails = tails[places]
    heads = rows.indices[places]
    signs = np.tile([-1.0, 1.0], len(places))
    ends = np.column_stack([tails, heads]).ravel()
    starts = np.arange(0, len(ends) + 1, 2, dtype=ends.dtype)
    rises = sparse.csr_array((signs, ends, starts), shape=(len(places), n))
    return Edges(tails, heads, np.log(rows.data[places]), places, rises[:, :free], rises[:, free:])


class System:
    """The equations for conductances whose logarithms are ``levels``. Methods raise `NotSolved`.

    Attributes
    ----------
    to_values, to_rises
        Times the unknowns, these give the unlabelled values and their part of the rises.
    """

    def __init__(self, edges: Edges, levels: Floats, stop: Mask) -> None:
        self._stop = stop
        self.to_values = trap_basis(edges.tails, edges.heads, levels, edges.of_values.shape[1])
        has_traps = self.to_values.nnz > self.to_values.shape[0]
        self.to_rises = edges.of_values @ self.to_values if has_traps else edges.of_values

        # Each equation is divided by the sum of its conductances, and so says that a mean is zero.
        self._means = self.to_rises.T.copy()  # It has a column for each edge.
        equation = self._means.indices
        own_levels = np.repeat(levels, np.diff(self._means.indptr))
        highest = np.full(self._means.shape[0], -np.inf)
        np.maximum.at(highest, equation, own_levels)
        shares = np.exp(own_levels - highest.take(equation))
        totals = np.bincount(equation, shares)
        self._means.data *= shares / totals.take(equation)
        self._log_totals = highest + np.log(totals)

        self._K = self._means @ self.to_rises
        self._split = split(self._K, self._log_totals)

    def loads(self, rises: Floats) -> Floats:
        """Return the right-hand sides for unknowns that add to these rises."""
        return -(self._means @ rises)

    def label_loads(self, edges: Edges, labels: Floats, sources: Floats) -> Floats:
        """Return the right-hand sides for these labels and sources."""
        root = np.exp(-self._log_totals / 2)[:, None]  # Its square might overflow.
        return self.to_values.T @ sources * root * root - (self._means @ edges.of_labels) @ labels

    def estimate(self, loads: Floats, residual: float) -> Floats:
        """Return unknowns that should have about this residual. That is not checked."""
        return solve_roughly(self._split, loads, residual, self._stop)

    @cached_property
    def walk_length(self) -> float:
        """The most by which residuals of 1 move a value. Without traps, this is a proven bound."""
        steps = self.solve(np.ones((len(self._log_totals), 1)), _WALK_RESIDUAL)
        return float((self.to_values @ np.abs(steps)).max()) / (1 - _WALK_RESIDUAL)

    def solve(self, loads: Floats, residual: float) -> Floats:
        """Return the unknowns for each column of loads, with no residual larger than this one."""
        unknowns = np.zeros(loads.shape)
        wanted = loads
        for aim in _AIMS:
            change = self.estimate(wanted, aim * residual)
            unknowns += change
            left = np.abs(wanted - self._K @ change).max() + _EPSILON * np.abs(change).max()
            if left <= residual:
                return unknowns
            # Unlike K y, this is rounded in proportion to the rises, and not to the values.
            wanted = loads + self.loads(self.to_rises @ unknowns)
        raise NotSolved


def solve_linear(edges: Edges, labels: Floats, sources: Floats, stop: Mask) -> Floats:
    """Return the unlabelled values for p = 2, with a column for each of the labels and sources."""
    system = System(edges, 2 * edges.log_weights, stop)
    loads = system.label_loads(edges, labels, sources)
    # The ends of some edge differ by as much as the largest load, so u has at least this range.
    spans = np.maximum(np.ptp(labels, axis=0), np.abs(loads).max(axis=0))
    spans[spans == 0] = 1.0
    residual = _TOLERANCE / system.walk_length
    groups = np.array_split(loads / spans, math.ceil(len(spans) / _COLUMNS), axis=1)
    unknowns = in_threads(lambda group: system.solve(group, residual), groups)
    return spans * (system.to_values @ np.hstack(unknowns))
