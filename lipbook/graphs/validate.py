"""The one place where a user's graph, vertices and labels are checked."""

from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse import csgraph

from lipbook._checks import Floats, Indices, as_array, as_finite
from lipbook._machine import require_memory
from lipbook._threads import interruptibly
from lipbook.graphs.symmetry import is_clean

Graph: TypeAlias = sparse.csr_array  # noqa: UP040 (one made by `type` could not be called)
GraphLike = Any  # Any SciPy sparse array or matrix, or a dense array.

# Twin weights that were computed separately, such as by D @ W @ D, differ in their last digits.
_DOUBLE_ROUNDING = 1e-10
_SINGLE_ROUNDING = 2e-6
# Bytes for each entry, at the peak. A graph that needs neither step is not copied.
_BYTES_TO_TIDY = 21
_BYTES_TO_SYMMETRISE = 48


class DisconnectedError(ValueError):
    """Some vertices have no path to a label. ``vertices`` holds their indices."""

    def __init__(self, vertices: Indices) -> None:
        super().__init__(vertices)
        self.vertices = vertices

    def __str__(self) -> str:
        count = len(self.vertices)
        subject = "1 vertex is" if count == 1 else f"{count} vertices are"
        return (
            f"{subject} not connected to any label (the first is vertex {self.vertices[0]}). "
            "The graph's h or k may be too small; or else label a vertex in each component."
        )


def as_graph(W: GraphLike) -> Graph:
    """Return W as a symmetric CSR array of positive doubles, with sorted rows and no diagonal.

    W is never changed, and its arrays are shared if it has that form already. Where w_xy and w_yx
    differ by rounding, the graph has the larger.

    Raises
    ------
    ValueError
        If W is not square, or a weight is negative, not finite or not symmetric.
    """
    if not sparse.issparse(W):
        W = as_array(W, "W")
    if W.ndim != 2 or W.shape[0] != W.shape[1] or W.shape[0] == 0:
        raise ValueError(f"W must be a square matrix of weights, but its shape is {W.shape}")
    if W.dtype.kind not in "biuf":
        raise ValueError(f"W must hold real weights, not {W.dtype}")
    graph = Graph(W, dtype=np.float64)
    if is_clean(graph):
        return graph
    return interruptibly(lambda: _symmetric(_tidied(graph), _rounding(W.dtype)), graph.nnz)


def _tidied(W: Graph) -> Graph:
    """Return a copy with sorted rows, repeated entries summed, and no loops or stored zeros."""
    require_memory(_BYTES_TO_TIDY * W.nnz, "A tidy copy of W", "Sort its rows, and drop its loops.")
    W = W.copy()
    W.sum_duplicates()
    entries = W.tocoo(copy=False)
    faults = {"NaN or infinite": ~np.isfinite(W.data), "negative": W.data < 0}
    for cause, is_bad in faults.items():
        if is_bad.any():
            x = entries.row[is_bad.argmax()]
            y = entries.col[is_bad.argmax()]
            raise ValueError(f"weights must not be {cause}, but W[{x}, {y}] = {W[x, y]}")
    W.data[entries.row == entries.col] = 0
    W.eliminate_zeros()
    return W


def _rounding(dtype: np.dtype) -> float:
    """Return the share of a weight by which its twin may differ, for weights of this type."""
    if dtype.kind != "f":
        return 0.0
    return _DOUBLE_ROUNDING if dtype.itemsize >= 8 else _SINGLE_ROUNDING


def _symmetric(W: Graph, rounding: float) -> Graph:
    """Return max(W, Wᵀ), unless that raises a weight by more than the share ``rounding``."""
    if is_clean(W):
        return W
    require_memory(_BYTES_TO_SYMMETRISE * W.nnz, "max(W, Wᵀ)", "Make W exactly symmetric.")
    larger = W.maximum(W.T)
    too_far = (larger - W) > rounding * larger
    if too_far.nnz > 0:
        x, y = np.transpose(too_far.nonzero())[0]
        raise ValueError(
            f"W must be symmetric, but W[{x}, {y}] = {W[x, y]} and W[{y}, {x}] = {W[y, x]}. "
            "W.maximum(W.T) makes a sparse array symmetric."
        )
    return larger


def as_vertices(vertices: ArrayLike, n: int, name: str = "vertices") -> Indices:
    """Return the indices named by a boolean mask of length n, or by integers in range(n)."""
    if isinstance(vertices, set):
        vertices = list(vertices)
    array = np.atleast_1d(as_array(vertices, name))
    if array.dtype == bool:
        if array.shape != (n,):
            raise ValueError(f"the mask {name} has shape {array.shape}, but there are {n} vertices")
        return np.flatnonzero(array)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise ValueError(
            f"{name} must be a flat array of integer indices or a boolean mask, "
            f"not {array.dtype} of shape {array.shape}"
        )
    if _looks_like_a_mask(array, n):
        raise ValueError(
            f"{name} has one entry for each vertex, and only two values, so it may be a mask. "
            f"If so, pass np.asarray({name}) > 0. If these are indices, name each only once."
        )
    outside = (array < 0) | (array >= n)
    if outside.any():
        k = outside.argmax()
        raise ValueError(f"{name}[{k}] = {array[k]} is out of range: the vertices are 0 to {n - 1}")
    return array.astype(np.intp)


def _looks_like_a_mask(array: Indices, n: int) -> bool:
    """Tell whether these are n integers with repeats, all 0 or 1, or all 0 or 255 as in images."""
    if len(array) != n:
        return False
    distinct = set(np.unique(array).tolist())
    return len(distinct) < n and (distinct <= {0, 1} or distinct == {0, 255})


def as_function(u: ArrayLike, n: int, name: str = "u") -> Floats:
    """Return one finite value for each of n vertices."""
    array = as_finite(u, name)
    if array.shape != (n,):
        raise ValueError(f"{name} must have shape ({n},), one value a vertex, not {array.shape}")
    return array


def as_labels(W: Graph, labeled: ArrayLike, values: ArrayLike) -> tuple[Indices, Floats]:
    """Return the labelled vertices, sorted and without repeats, and their values."""
    vertices = as_vertices(labeled, W.shape[0], "labeled")
    values = np.atleast_1d(as_finite(values, "values"))
    m = len(vertices)
    if m == 0:
        raise ValueError("there are no labels: at least one vertex must be labeled")
    if values.ndim > 2 or len(values) != m or values.size == 0:
        raise ValueError(
            f"values must have shape ({m},) or ({m}, classes) for {m} labeled vertices, "
            f"not {values.shape}"
        )
    distinct, first, inverse = np.unique(vertices, return_index=True, return_inverse=True)
    first_given = values[first[inverse]]
    clashes = (values != first_given).reshape(m, -1).any(axis=1)
    if clashes.any():
        k = clashes.argmax()
        raise ValueError(
            f"vertex {vertices[k]} is given two different values, {first_given[k]} and {values[k]}"
        )
    return distinct, values[first]


def require_connected(W: Graph, labeled: Indices) -> None:
    """Raise :class:`DisconnectedError` unless every vertex has a path to a label (Def. 3.1)."""
    # In a symmetric graph the strong components are the components, and need no transpose.
    search = partial(csgraph.connected_components, W, connection="strong")
    _, component = interruptibly(search, W.nnz)
    stranded = ~np.isin(component, component[labeled])
    if stranded.any():
        raise DisconnectedError(np.flatnonzero(stranded))
