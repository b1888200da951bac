"""The geometric graph of Section 5.1: join the points that lie within h of each other.

Two passes go over the points, cell by cell. The first counts each point's neighbours, so that the
graph's arrays can be made in their exact size. The second fills them.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lipbook._checks import Floats, Indices, Mask, as_points, as_positive
from lipbook._compiled import ONE, compiled, inlined, pasted
from lipbook._machine import require_memory
from lipbook._threads import in_stoppable_threads, row_blocks
from lipbook.domains.base import rounding_of
from lipbook.graphs.bits import BATCH, take_lowest, with_bit
from lipbook.graphs.cells import Cells, count_candidates, list_candidates, sort_into_cells
from lipbook.graphs.validate import Graph
from lipbook.graphs.weights import apply_kernel
from lipbook.kernels import DEFAULT_KERNEL, KernelLike, as_kernel

# On a grid, rounding must not decide between pairs exactly h apart. So edges reach a bit further:
# by the rounding of the coordinates, but within these shares of h.
_LEAST_SLACK = 1e-12
_MOST_SLACK = 1e-6

# Work is measured in entries of a graph, as `row_blocks` wants it. These figures are rough.
_COORDINATES_PER_ENTRY = 8  # So many can be compared in the time that scanning an entry takes.
_WORK_PER_POINT = 12
_LONG_COUNT = 2.5e8  # Beyond this work, a sample of rows first tells whether the graph would fit.
_SAMPLED_ROWS = 100

Block = tuple[int, int]  # A range of places in the list of `Cells`.


class _Scratch(NamedTuple):
    """Room for one thread to work on the candidates that the points of a cell share."""

    point: Indices  # Each one's index.
    coordinates: Floats  # One row for each axis, so that many candidates are compared at once.
    square: Floats  # Each one's (|x − y|/h)², from the present point x.


def geometric_graph(points: ArrayLike, h: float, kernel: KernelLike = DEFAULT_KERNEL) -> Graph:
    """Build the graph with weights w(x, y) = η(|x − y|/h) / (σ_η h) for |x − y| ≤ h.

    With this normalisation an edge's length, 1/w, is never less than |x − y|. Repeated points are
    joined. Under an unbounded kernel their weight is 2⁶⁰ times the largest other.

    Parameters
    ----------
    points
        Shape (n, d), in any dimension.
    h
        The length scale, or bandwidth.
    kernel
        ``"constant"``, ``"gaussian"``, ``"singular"``, a :class:`Kernel` or a function of t.

    Returns
    -------
    scipy.sparse.csr_array
        The symmetric weights, of shape (n, n).

    Raises
    ------
    ValueError
        If h ≤ 0, a point is not finite, or the graph would not fit in memory.

    Examples
    --------
    >>> lb.geometric_graph([[0.0], [0.5], [1.5], [1.75]], h=1).toarray()
    array([[0., 2., 0., 0.],
           [2., 0., 1., 0.],
           [0., 1., 0., 4.],
           [0., 0., 4., 0.]])
    """
    points = as_points(points)
    h = as_positive(h, "h")
    kernel = as_kernel(kernel)
    return apply_kernel(_scaled_distances(points, h), kernel, 1 / (kernel.sigma * h))


def _scaled_distances(points: Floats, h: float) -> Graph:
    """Return the array that stores t = |x − y|/h for each two points with t ≤ 1, also if t = 0."""
    n, d = points.shape
    slack = min(max(rounding_of(points) / h, _LEAST_SLACK), _MOST_SLACK)
    most = (1 + slack) ** 2
    cells = sort_into_cells(points, h * most)
    candidates = count_candidates(cells)
    work = np.zeros(n + 1, dtype=np.int64)
    work[1:] = np.cumsum(candidates * d // _COORDINATES_PER_ENTRY + _WORK_PER_POINT)
    blocks = row_blocks(work)

    def scratch_for(block: Block) -> _Scratch:
        first, last = block
        return _new_scratch(int(candidates[first:last].max()), d)

    degree = np.empty(n, dtype=np.int64)

    def count(block: Block, stop: Mask) -> None:
        _count_rows(points, h, most, cells, block, scratch_for(block), degree, stop)

    if work[-1] > _LONG_COUNT:
        _require_room_by_sample(count, cells, degree, work[-1])
    in_stoppable_threads(count, blocks, work[-1])
    entries = int(degree.sum())
    _require_room(entries)

    indptr = np.zeros(n + 1, dtype=_index_type(entries))
    indptr[1:] = np.cumsum(degree)
    indices = np.empty(entries, dtype=_index_type(entries))
    t = np.empty(entries)

    def fill(block: Block, stop: Mask) -> None:
        _fill_rows(points, h, most, cells, block, scratch_for(block), indptr, indices, t, stop)

    in_stoppable_threads(fill, blocks, work[-1])
    return Graph((t, indices, indptr), shape=(n, n))


def _index_type(entries: float) -> np.dtype:
    """Return the type of integer that SciPy uses for an array with so many entries."""
    return np.dtype(np.int32 if entries < 2**31 else np.int64)


def _require_room(entries: float) -> None:
    size = entries * (_index_type(entries).itemsize + np.dtype(float).itemsize)
    require_memory(size, f"A graph with {entries / 2:.2g} edges", "Use a smaller h.")


def _require_room_by_sample(
    count: Callable[[Block, Mask], None], cells: Cells, degree: Indices, work: float
) -> None:
    """Estimate the graph's size from a few rows, whose ``degree`` is written by ``count``."""
    n = len(degree)
    sample = np.linspace(0, n - 1, _SAMPLED_ROWS, dtype=int)
    in_stoppable_threads(count, [(place, place + 1) for place in sample], work)
    _require_room(n * degree[cells.point[sample]].mean())


def _new_scratch(candidates: int, d: int) -> _Scratch:
    return _Scratch(
        point=np.empty(candidates, dtype=np.uint32),
        coordinates=np.empty((d, candidates)),
        square=np.empty(candidates),
    )


@compiled
def _count_rows(
    points: Floats,
    h: float,
    most: float,
    cells: Cells,
    block: Block,
    scratch: _Scratch,
    degree: Indices,
    stop: Mask,
) -> None:
    """Write the number of neighbours of each point in a block into ``degree``.

    Two points are neighbours if (|x − y|/h)² is at most ``most``.
    """
    first, last = block
    size = 0
    for place in range(first, last):
        if stop[0]:
            return
        if place == first or cells.cell[place] != cells.cell[place - 1]:
            size = _gather(points, cells, cells.cell[place], scratch)
        x = cells.point[place]
        _measure(points, x, h, scratch, size)
        near = 0
        for k in range(size):
            near += int(scratch.square[k] <= most)
        degree[x] = near - 1  # A point is not its own neighbour.


@compiled
def _fill_rows(
    points: Floats,
    h: float,
    most: float,
    cells: Cells,
    block: Block,
    scratch: _Scratch,
    indptr: Indices,
    indices: Indices,
    t: Floats,
    stop: Mask,
) -> None:
    """Write the neighbours y of each point x in a block into its row, with t = |x − y|/h."""
    first, last = block
    size = 0
    for place in range(first, last):
        if stop[0]:
            return
        if place == first or cells.cell[place] != cells.cell[place - 1]:
            size = _gather(points, cells, cells.cell[place], scratch)
        x = cells.point[place]
        _measure(points, x, h, scratch, size)
        edge = np.uint64(indptr[x])
        for start in range(0, size, np.int64(BATCH)):
            near = _near_candidates(scratch, start, size, x, most)
            while near:
                offset, near = take_lowest(near)
                candidate = np.uint64(start) + offset
                indices[edge] = scratch.point[candidate]
                t[edge] = min(np.sqrt(scratch.square[candidate]), 1.0)
                edge += ONE


@pasted
def _gather(points: Floats, cells: Cells, cell: int, scratch: _Scratch) -> int:
    """Copy a cell's candidates into the scratch, and return their number."""
    size = list_candidates(cells, cell, scratch.point)
    for k in range(size):
        for axis in range(points.shape[1]):
            scratch.coordinates[axis, k] = points[scratch.point[k], axis]
    return size


@inlined
def _measure(points: Floats, x: int, h: float, scratch: _Scratch, size: int) -> None:
    """Compute (|x − y|/h)² for each of the first ``size`` candidates y."""
    scale = 1 / h
    for k in range(size):
        scratch.square[k] = 0.0
    for axis in range(points.shape[1]):
        centre = points[x, axis]
        for k in range(size):
            scratch.square[k] += ((scratch.coordinates[axis, k] - centre) * scale) ** 2


@pasted
def _near_candidates(scratch: _Scratch, start: int, size: int, x: int, most: float) -> np.uint64:
    """Return the batch of candidates from ``start`` on, with a bit set for each neighbour of x."""
    squares = scratch.square[start:size]
    points = scratch.point[start:size]
    bits = np.uint64(0)
    for k in range(min(int(np.int64(BATCH)), len(squares))):
        bits = with_bit(bits, k, (squares[k] <= most) & (points[k] != x))
    return bits
