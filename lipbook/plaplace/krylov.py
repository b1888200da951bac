"""Krylov methods with the symmetric Gauss–Seidel preconditioner, for several columns at once.

Let K = 1 + L + U, with L below the diagonal and U above it. In place of K y = b we solve
(1 + L)⁻¹ K (1 + U)⁻¹ z = (1 + L)⁻¹ b, which takes far fewer steps. Since
K = (1 + L) + (1 + U) − 1, that needs no product with K itself (Eisenstat's trick).

K is a symmetric matrix whose rows have been divided by their *totals*. Conjugate gradients weigh
each row by its total, and so overlook the light ones. BiCGSTAB weighs all alike, but takes longer.

The columns form one long vector. SciPy has both methods, but they spend more time on temporary
arrays than on the matrix.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lipbook._checks import Floats, Indices, Mask
from lipbook._compiled import compiled

_MOST_STEPS = 2000  # Where elimination is dear, tens or hundreds of steps are enough.
_BEST_REDUCTION = 1e-15  # Of the residual. Rounding allows no more.
_EVEN = 20.0  # Conjugate gradients still see a row that is e²⁰ times lighter than another.


class NotSolved(Exception):
    """The iteration did not reach the accuracy that was asked for, or was told to stop."""


class Triangle(NamedTuple):
    """The entries of L or U, column by column, in the order in which substitution needs them."""

    rows: Indices
    columns: Indices
    entries: Floats


class Split(NamedTuple):
    """The matrix K."""

    lower: Triangle
    upper: Triangle
    log_totals: Floats


def split(K: sparse.csc_array, log_totals: Floats) -> Split:
    """Return K in two halves."""
    by_column = K.tocoo(copy=False)
    whole = by_column.row.astype(np.uint32), by_column.col.astype(np.uint32), by_column.data
    below = np.flatnonzero(by_column.row > by_column.col)
    above = np.flatnonzero(by_column.row < by_column.col)[::-1]
    lower = Triangle(*(part.take(below) for part in whole))
    upper = Triangle(*(part.take(above) for part in whole))
    return Split(lower, upper, log_totals)


def solve_roughly(K: Split, b: Floats, residual: float, stop: Mask) -> Floats:
    """Return a y for which b − K y should be about this small. That is not checked."""
    size = np.abs(b).max()
    if not np.isfinite(size):
        raise NotSolved
    if size <= residual:
        return np.zeros(b.shape)
    goal = max(residual / size, _BEST_REDUCTION)
    r = np.ascontiguousarray(b / size)
    _substitute(K.lower, r)
    z = np.zeros(b.shape)
    method = _conjugate_gradients if np.ptp(K.log_totals) < _EVEN else _bicgstab
    for _ in islice(method(K, z, r), _MOST_STEPS):
        left = max(r.max(), -r.min())
        if stop[0] or not np.isfinite(left):
            raise NotSolved
        if left <= goal:
            _substitute(K.upper, z)
            return size * z
    raise NotSolved


def _conjugate_gradients(K: Split, z: Floats, r: Floats) -> Iterator[None]:
    """Improve z and its residual r, and yield after each step."""
    totals = np.repeat(np.exp(K.log_totals - K.log_totals.max()), r.shape[1])
    p = r.copy()
    v, scratch = np.empty((2, *r.shape))
    rho = _dot(totals, r, r)
    while True:
        _multiply(K, p, v, scratch)
        alpha = _quotient(rho, _dot(totals, p, v))
        _combine(z, 1.0, p, alpha)
        _combine(r, 1.0, v, -alpha)
        yield

        last_rho = rho
        rho = _dot(totals, r, r)
        _combine(p, _quotient(rho, last_rho), r, 1.0)


def _bicgstab(K: Split, z: Floats, r: Floats) -> Iterator[None]:
    """Improve z and its residual r, and yield after each step."""
    shadow = np.random.default_rng(0).random(r.shape)  # The usual choice, r, is nearly all zeros.
    p = r.copy()
    v, t, scratch = np.empty((3, *r.shape))
    rho = _dot(shadow, r)
    while True:
        _multiply(K, p, v, scratch)
        alpha = _quotient(rho, _dot(shadow, v))
        _combine(z, 1.0, p, alpha)
        _combine(r, 1.0, v, -alpha)

        _multiply(K, r, t, scratch)
        omega = _quotient(_dot(t, r), _dot(t, t))
        _combine(z, 1.0, r, omega)
        _combine(r, 1.0, t, -omega)
        yield

        last_rho = rho
        rho = _dot(shadow, r)
        _combine(p, 1.0, v, -omega)
        _combine(p, _quotient(rho * alpha, last_rho * omega), r, 1.0)


def _multiply(K: Split, x: Floats, product: Floats, scratch: Floats) -> None:
    """Set the product to (1 + L)⁻¹ K (1 + U)⁻¹ x."""
    np.copyto(product, x)
    _substitute(K.upper, product)
    np.subtract(x, product, out=scratch)
    _substitute(K.lower, scratch)
    product += scratch


def _dot(*factors: Floats) -> float:
    """Return the sum of all products. Unlike ``np.vdot``, this starts no threads of its own."""
    indices = ",".join("i" * len(factors))
    return float(np.einsum(f"{indices}->", *(factor.ravel() for factor in factors)))


def _quotient(numerator: float, denominator: float) -> float:
    """Return the quotient, or 0 if there is none."""
    return numerator / denominator if denominator != 0 else 0.0


def _combine(x: Floats, a: float, y: Floats, b: float) -> None:
    """Replace x by a x + b y."""
    _combine_flat(x.ravel(), a, y.ravel(), b)


@compiled
def _combine_flat(x: Floats, a: float, y: Floats, b: float) -> None:
    """Replace x by a x + b y, for flat arrays."""
    for k in range(len(x)):
        x[k] = a * x[k] + b * y[k]


@compiled
def _substitute(triangle: Triangle, v: Floats) -> None:
    """Replace v by (1 + triangle)⁻¹ v.

    One loop over the entries is twice as fast as one for each row, whose end cannot be foreseen.
    """
    rows, columns, entries = triangle
    width = v.shape[1]
    if width == 1:
        for k in range(len(entries)):
            v[rows[k], 0] -= entries[k] * v[columns[k], 0]
        return
    for k in range(len(entries)):
        x = rows[k]
        y = columns[k]
        entry = entries[k]
        for lane in range(width):
            v[x, lane] -= entry * v[y, lane]
