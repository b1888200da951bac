"""A proven bound on the distance from a candidate v to the true solution u.

The evidence is a slope s(x) ≥ 0 and two *arrows*, to the neighbours down(x) and up(x), for each
unlabelled x. The graph is symmetric, and an edge has the length ℓ = 1/w.

**Theorem.** Suppose that following ``up`` from any vertex ends at a label, that s does not decrease
on the way, and that for each unlabelled x, its neighbours y and some *mismatch* c(x) ≥ 0,

    v(up(x)) − v(x) ≥ s(x) ℓ(x, up(x)) − c(x),    v(x) − v(y) ≤ s(x) ℓ(x, y) + c(x).

If v = u at the labels, then v − u ≤ Σ c(x). The same holds for u − v, with ``down``.

**Proof.** Let e = v − u, and let S hold the vertices that can be reached from x₀ by steps x → y
with e(y) ≥ e(x) − c(x). If S holds a label, then e(x₀) ≤ Σ c. Suppose it holds none, and let m be
the largest s in S. On each edge that leaves S, u rises by more than c(x) beyond what v does. From a
vertex where s = m follow ``up`` out of S: on the last edge u rises with a slope above m. From the
start of that edge follow u's steepest descent. Since u is ∞-harmonic its slopes do not decrease, so
it leaves S by an edge where u falls with a slope above m. But there v falls by at most mℓ + c, and
u by less than mℓ. ∎

This module trusts nothing that the solver says. It checks the hypotheses, and measures c.
"""

from typing import NamedTuple

import numpy as np

from lipbook._checks import Floats, Indices, Mask
from lipbook._compiled import compiled
from lipbook._threads import in_threads, row_blocks
from lipbook.graphs import Graph

# For |v| ≤ 1, computing c(x) takes four roundings of numbers below 2, unless c(x) is itself large.
_ROUNDING = 2.0**-50
# This factor covers that case, and the rounding in the sum of all the c(x). NumPy adds pairwise. A
# live picture adds its 10,000 terms one by one, and may lose 2⁻⁵³ of the sum with each.
_MARGIN = 1 + 1e-11


class Candidate(NamedTuple):
    """Values with |v| ≤ 1, and the evidence for them. Each array has an entry for each vertex."""

    v: Floats
    slope: Floats
    down: Indices
    up: Indices


def certify(W: Graph, labeled: Indices, values: Floats, candidate: Candidate) -> float:
    """Return a bound on max |v − u|, where u solves (3.1) with these labels. It may be ∞.

    W must come from `as_graph`, which has checked that it is symmetric.
    """
    n = W.shape[0]
    if not (_has_right_types(candidate) and _is_in_range(candidate, n)):
        return np.inf
    if not np.array_equal(candidate.v[labeled], values):
        return np.inf
    unlabeled = np.ones(n, dtype=bool)
    unlabeled[labeled] = False

    # Any slopes will do as evidence, so each half of the theorem gets its own, made to fit.
    down_slope = candidate.slope.copy()
    up_slope = candidate.slope.copy()
    chain = np.empty(n, dtype=np.int64)
    if not _follow_arrows(candidate.down, unlabeled, down_slope, unlabeled.copy(), chain):
        return np.inf
    if not _follow_arrows(candidate.up, unlabeled, up_slope, unlabeled.copy(), chain):
        return np.inf

    mismatch = np.where(unlabeled, np.inf, 0.0)  # Until it has been measured.

    def measure(block: tuple[int, int]) -> None:
        _measure_mismatches(
            W.indptr, W.indices, W.data, unlabeled, candidate, down_slope, up_slope, block, mismatch
        )

    in_threads(measure, row_blocks(W.indptr))
    return float(mismatch.sum()) * _MARGIN


def _has_right_types(candidate: Candidate) -> bool:
    """Tell whether the values and slopes are lists of doubles, and the arrows lists of indices."""
    types = [array.dtype for array in candidate if array.ndim == 1]
    return types == [np.float64, np.float64, np.uint32, np.uint32]


def _is_in_range(candidate: Candidate, n: int) -> bool:
    """Tell whether each vertex has its entries, and each is in its range. NaN is in no range."""
    v, slope, down, up = candidate
    if not len(v) == len(slope) == len(down) == len(up) == n:
        return False
    return bool(np.abs(v).max() <= 1 and slope.min() >= 0 and down.max() < n and up.max() < n)


@compiled
def _follow_arrows(
    arrow: Indices, unlabeled: Mask, slope: Floats, unchecked: Mask, chain: Indices
) -> bool:
    """Tell whether all arrows lead to labels, and lower slopes until none decreases on the way.

    ``unchecked`` starts as a copy of ``unlabeled``, and ``chain`` is room for a list of vertices.
    """
    n = len(arrow)
    for start in range(n):
        # Follow the arrows to a label, or to a vertex that is known to lead to one.
        size = 0
        x = np.uint32(start)
        while unchecked[x]:
            if size == n:  # The arrows go round in a circle.
                return False
            chain[size] = x
            size += 1
            x = arrow[x]
        # Then walk back, and give each vertex the least slope that lies ahead of it.
        least = slope[x] if unlabeled[x] else np.inf
        for k in range(size - 1, -1, -1):
            least = min(least, slope[chain[k]])
            slope[chain[k]] = least
            unchecked[chain[k]] = False
    return True


@compiled
def _measure_mismatches(
    indptr: Indices,
    indices: Indices,
    weights: Floats,
    unlabeled: Mask,
    candidate: Candidate,
    down_slope: Floats,
    up_slope: Floats,
    block: tuple[int, int],
    mismatch: Floats,
) -> None:
    """Find the least c(x) that serves both halves of the theorem, for each x in a block of rows."""
    v, _, down, up = candidate
    first, last = block
    for x in range(first, last):
        if not unlabeled[x]:
            continue
        falls_too_steep = 0.0
        rises_too_steep = 0.0
        # These stay infinite if the arrow does not point at a neighbour.
        down_too_gentle = np.inf
        up_too_gentle = np.inf
        for edge in range(np.uint64(indptr[x]), np.uint64(indptr[x + 1])):
            y = np.uint32(indices[edge])
            length = 1 / weights[edge]
            if length == np.inf:  # Times a slope of 0 this would be NaN, which `max` overlooks.
                falls_too_steep = np.inf
            rise = v[y] - v[x]
            fall = -rise
            # The half with `up` limits the falls, and the half with `down` limits the rises.
            falls_too_steep = max(falls_too_steep, fall - up_slope[x] * length)
            rises_too_steep = max(rises_too_steep, rise - down_slope[x] * length)
            if y == up[x]:
                up_too_gentle = up_slope[x] * length - rise
            if y == down[x]:
                down_too_gentle = down_slope[x] * length - fall
        too_steep = max(falls_too_steep, rises_too_steep)
        mismatch[x] = max(too_steep, up_too_gentle, down_too_gentle) + _ROUNDING
