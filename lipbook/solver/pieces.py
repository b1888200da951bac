"""Cutting out the part of a task that holds paths steeper than α.

An edge is *steep* if the envelopes cross along it: some walk between fixed vertices uses it, and is
steeper than α. The steep edges join the free vertices into *pieces*. Every steeper path lies in one
piece, so the pieces can be solved one at a time, with all other edges set aside.

Those cannot become steep meanwhile. The new values lie between upper and lower, so an edge from x
to y climbs by at most lower(y) − upper(x), which is the very amount that we compare with α.
"""

import numpy as np

from lipbook._checks import Floats, Indices, Mask
from lipbook._compiled import ONE, compiled, inlined, pasted
from lipbook.graphs.prefetch import prefetch
from lipbook.solver.envelopes import FAR, TIE, gap
from lipbook.solver.rows import Rows, follow, prefetch_row, swap
from lipbook.solver.workspace import Envelope


@compiled
def keep_steep_edges(
    rows: Rows, upper: Envelope, mirrored: Envelope, members: Indices, alpha: float
) -> None:
    """Move the steep edges of each member to the front of its row, and set the others aside."""
    for k in range(len(members)):
        x = members[k]
        kept = rows.start[x]
        if gap(upper, mirrored, x) > -FAR:  # Otherwise none is steep.
            prefetch_row(rows, members, k + 1, len(members))
            upper_here = upper.height[x]
            lower_here = -mirrored.height[x]
            for edge in range(rows.start[x], rows.end[x]):
                y, length = follow(rows, edge)
                # A walk with the slope α on its other edges would climb this much on this one.
                upwards = -mirrored.height[y] - upper_here
                downwards = lower_here - upper.height[y]
                # Ties count as steep, so that rounding cannot cut a steep path.
                least = alpha * length - TIE
                # The processor could not guess the outcome of an `or` or an `if` here. It is
                # quicker to make both tests, and to swap in either case.
                is_steep = (upwards > least) | (downwards > least)
                swap(rows, edge, kept)
                kept += np.uint64(is_steep)
        rows.end[x] = kept


@pasted
def list_piece(rows: Rows, root: int, is_listed: Mask, piece: Indices) -> int:
    """List the vertices that kept edges join to ``root``, breadth first. Return how many."""
    piece[0] = root
    is_listed[root] = True
    size = 1
    done = 0
    while done < size:
        x = piece[done]
        done += 1
        if done < size:
            prefetch(rows.entry, rows.start[piece[done]], rows.end[piece[done]])
        for edge in range(rows.start[x], rows.end[x]):
            y, _ = follow(rows, edge)
            if not is_listed[y]:
                is_listed[y] = True
                piece[size] = y
                size += 1
    return size


@inlined
def remove_dead_ends(rows: Rows, v: Floats, degree: Indices, piece: Indices) -> int:
    """Take the branches that lead nowhere out of a piece, and return how many vertices are left.

    A walk can run into such a branch and back, and still be steep. A steepest path does not. If
    they stayed, the two rails of a ladder would be searched to their far ends once for each rung.
    """
    tips = 0
    for x in piece:
        degree[x] = rows.end[x] - rows.start[x]
        tips += degree[x] == 1
    if tips == 0:
        return len(piece)
    for x in piece:
        _remove_branch(rows, v, degree, x)
    size = 0
    for x in piece:
        if degree[x] == 0:
            continue
        if degree[x] < rows.end[x] - rows.start[x]:
            _set_aside_dead_edges(rows, v, degree, x)
        piece[size] = x
        size += 1
    return size


@pasted
def _remove_branch(rows: Rows, v: Floats, degree: Indices, tip: int) -> None:
    """If ``tip`` has only one edge, remove it, and go on along that edge. Removed is degree 0."""
    x = tip
    while degree[x] == 1:
        _set_aside_dead_edges(rows, v, degree, x)
        degree[x] = 0
        x, _ = follow(rows, rows.start[x])
        if not np.isnan(v[x]):  # It is fixed.
            return
        degree[x] -= 1


@inlined
def _set_aside_dead_edges(rows: Rows, v: Floats, degree: Indices, x: int) -> None:
    """Set aside the edges from x to removed vertices."""
    kept = rows.start[x]
    for edge in range(rows.start[x], rows.end[x]):
        y, _ = follow(rows, edge)
        if not np.isnan(v[y]) or degree[y] > 0:
            swap(rows, edge, kept)
            kept += ONE
    rows.end[x] = kept
