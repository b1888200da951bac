"""Kernel profiles η, which turn the distance between two points into the weight of their edge."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from lipbook._checks import Floats, as_array, as_positive
from lipbook._report import Inequality, Report

Profile = Callable[[Floats], ArrayLike]

DEFAULT_KERNEL = "singular"  # That of `geometric_graph`, and so of the theory that checks it.

# The values of t at which a profile is examined: even steps, and ever finer ones towards 0.
PROBES = np.concatenate([np.geomspace(1e-12, 1e-3, 200), np.linspace(0, 1, 1001)[2:]])

_NEAR_ZERO = 1e-100  # Stands in for t → 0, where η itself need not be defined.
_SMALLEST_T0 = 1e-9  # If tη(t) is largest below this, it is taken to rise all the way to t = 0.
_NOISE = 1e-12  # A relative rise of η that is smaller comes from rounding in its formula.
_TIE = 4e-16  # Values of tη(t) that agree to two roundings are the same maximum.
_ZERO_TAU = 1e-14  # A smaller τ_η is the rounding of σ_η/η(t) − t = 0.
_GROWTH = 1.01  # A bounded profile has all but stopped growing long before _NEAR_ZERO.
_ZOOMS = 6  # Each makes the search's grid a hundred times finer, from 10⁻³ down to 10⁻¹³.
_ZOOM_POINTS = 201
_DEFAULT_WIDTH = 0.5

_CLAUSES = {
    "sign": "η must be nonnegative",
    "monotone": "η must not increase",
    "positive": "t·η(t) must have a positive maximum",
    "peak": "t·η(t) must attain its maximum at some t₀ > 0",
}


class Kernel:
    """A profile η on (0, 1], cut off beyond 1, with the constants of Assumption 1.

    It can be pickled if its function can, as one defined at the top of a module is.

    Parameters
    ----------
    function
        Maps t in (0, 1] to η(t). It is much faster if it takes an array of t.
    name
        What to call it in plots and tables. By default, the function's name.

    Attributes
    ----------
    sigma
        σ_η = sup t η(t).
    t0
        The largest t at which that supremum is attained.
    tau
        τ_η = sup of σ_η/η(t) − t over 0 < t ≤ t₀, see (5.14).

    Raises
    ------
    ValueError
        If Assumption 1 fails at one of about 1,200 probes of t.

    Examples
    --------
    >>> tent = lb.Kernel(lambda t: 1 - t)
    >>> round(tent.t0, 6), round(tent.sigma, 6), round(tent.tau, 6)
    (0.5, 0.25, 0.25)
    >>> tent([0.25, 2.0])
    array([0.75, 0.  ])
    """

    def __init__(self, function: Profile, name: str | None = None) -> None:
        if not callable(function):
            raise ValueError(f"a kernel is made from a function of t, not from {function!r}")
        self.name = name or str(getattr(function, "__name__", "kernel"))
        self.function = for_arrays(function)
        report = check_profile(self.function, PROBES)
        if not report:
            clause = report.failed[0]
            raise ValueError(f"Assumption 1 fails: {_CLAUSES[clause]}. {report[clause]}")
        self.t0, self.sigma = _last_maximum(lambda t: t * self(t), PROBES)

    def __call__(self, t: ArrayLike) -> Floats:
        """Evaluate the profile.

        Parameters
        ----------
        t
            Distances, in units of h.

        Returns
        -------
        ndarray, of the shape of t
            η(t), which is 0 beyond t = 1, and at t = 0 its limit from the right.
        """
        t = as_array(t, "t").astype(np.float64, copy=False)
        return np.where(t <= 1, _values(self.function, np.clip(t, _NEAR_ZERO, 1)), 0.0)

    def __repr__(self) -> str:
        return f"Kernel({self.name}: t₀={self.t0:.4g}, σ_η={self.sigma:.4g}, τ_η={self.tau:.4g})"

    @cached_property
    def tau(self) -> float:
        """τ_η of (5.14): how much longer than its Euclidean length a short edge can be, over h."""
        probes = np.concatenate([[0.0], PROBES * self.t0])
        _, excess = _last_maximum(lambda t: self.sigma / self(t) - t, probes)
        return excess if excess > _ZERO_TAU else 0.0

    @cached_property
    def unbounded(self) -> bool:
        """Whether η(t) still grows as t → 0."""
        return bool(self(_NEAR_ZERO) > _GROWTH * self(np.sqrt(_NEAR_ZERO)))


KernelLike = str | Kernel | Profile


def constant() -> Kernel:
    """Return η(t) = 1, which gives every edge the same weight.

    Returns
    -------
    Kernel

    Examples
    --------
    >>> lb.kernels.constant()
    Kernel(constant: t₀=1, σ_η=1, τ_η=1)
    """
    return Kernel(np.ones_like, "constant")


def gaussian(width: float = _DEFAULT_WIDTH) -> Kernel:
    """Return η(t) = exp(−t² / (2 width²)).

    Parameters
    ----------
    width
        The bell's standard deviation, in units of h. The kernel's ``sigma`` is another number, σ_η.

    Returns
    -------
    Kernel

    Raises
    ------
    ValueError
        If the width is not positive.

    Examples
    --------
    >>> lb.kernels.gaussian()
    Kernel(gaussian: t₀=0.5, σ_η=0.3033, τ_η=0.3033)
    """
    width = as_positive(width, "width")
    name = "gaussian" if width == _DEFAULT_WIDTH else f"gaussian({width!r})"
    kernel = Kernel(partial(_bell, width), name)
    kernel.t0 = min(width, 1.0)  # A search finds a smooth maximiser to eight digits only.
    return kernel


def singular(p: float = 1.0) -> Kernel:
    """Return η(t) = t⁻ᵖ. With p = 1, an edge has its Euclidean length.

    Parameters
    ----------
    p
        The power.

    Returns
    -------
    Kernel

    Raises
    ------
    ValueError
        Unless 0 < p ≤ 1.

    Examples
    --------
    >>> lb.kernels.singular()
    Kernel(singular: t₀=1, σ_η=1, τ_η=0)
    """
    power = as_positive(p, "p")
    if power > 1:
        raise ValueError(f"Assumption 1 needs p ≤ 1, not {p}: t·η(t) is unbounded")
    name = "singular" if p == 1 else f"singular({p!r})"
    return Kernel(partial(_inverse_power, power), name)


def _bell(width: float, t: Floats) -> Floats:
    """Return the Gaussian profile."""
    return np.exp(t * t * (-0.5 / width**2))


def _inverse_power(power: float, t: Floats) -> Floats:
    """Return the singular profile."""
    return t**-power


_BUILT_IN: dict[str, Callable[[], Kernel]] = {
    "constant": constant,
    "gaussian": gaussian,
    "singular": singular,
}


def as_kernel(kernel: KernelLike) -> Kernel:
    """Return the :class:`Kernel` for a name ("constant", "gaussian", "singular") or a function."""
    profile = as_profile(kernel)
    return profile if isinstance(profile, Kernel) else Kernel(profile)


def as_profile(kernel: KernelLike) -> Profile:
    """Return the :class:`Kernel` for a name, and any other function as it is, unchecked."""
    if isinstance(kernel, str):
        return _named(kernel)
    if not callable(kernel):
        raise ValueError(f"a kernel is a name, a Kernel or a function of t, not {kernel!r}")
    if kernel in _BUILT_IN.values():  # As in kernel=gaussian, without the brackets.
        return _named(kernel.__name__)
    return kernel


@cache
def _named(name: str) -> Kernel:
    """Return the built-in kernel of this name."""
    if name.lower() not in _BUILT_IN:
        raise ValueError(f"unknown kernel {name!r}: use one of {', '.join(_BUILT_IN)}, or a Kernel")
    return _BUILT_IN[name.lower()]()


def check_profile(function: Profile, t: Floats) -> Report:
    """Return the clauses of Assumption 1, as far as these ascending values of t can test them."""
    eta = np.broadcast_to(_values(function, t.copy()), t.shape)  # It might change its argument.
    finite = np.isfinite(eta)
    if not finite.all():
        raise ValueError(f"Assumption 1 fails at t = {t[finite.argmin()]:.3g}: η must be finite")
    rises = np.diff(eta)
    true_rises = rises[rises > _NOISE * abs(eta[:-1])]
    hops = t * eta
    near_zero = hops[t < _SMALLEST_T0].max() * (1 - _TIE)
    beyond = hops[t >= _SMALLEST_T0].max()
    return Report(
        sign=Inequality("0 ≤ min η", 0, eta.min()),
        monotone=Inequality("largest rise of η ≤ 0", true_rises.max(initial=0), 0),
        positive=Inequality("0 < σ_η", 0, hops.max(), strict=True),
        peak=Inequality("tη(t) near 0 ≤ its peak beyond", near_zero, beyond),
    )


def for_arrays(function: Profile) -> Profile:
    """Return the function itself if it takes an array of t, and otherwise one that does."""
    try:
        t = np.array([0.25, 0.5, 0.75])
        np.broadcast_to(function(t), t.shape)
    except (TypeError, ValueError):
        return partial(_one_at_a_time, function)
    return function


def _one_at_a_time(function: Profile, t: Floats) -> Floats:
    """Return the values of a function that takes one number at a time."""
    return np.vectorize(function, otypes=[float])(t)


def _values(function: Profile, t: Floats) -> Floats:
    """Return the function's values as doubles. It may give one number for all t."""
    return as_array(function(t), "the kernel's result").astype(np.float64, copy=False)


def _last_maximum(function: Callable[[Floats], Floats], t: Floats) -> tuple[float, float]:
    """Return the largest maximiser, up to rounding, and the maximum, by refining the grid t."""
    for _ in range(_ZOOMS):
        values = function(t)
        top = values.max()
        best = np.flatnonzero(values >= top - _TIE * abs(top))[-1]
        maximiser = float(t[best])
        maximum = float(values[best])
        left = t[max(best - 1, 0)]
        right = t[min(best + 1, len(t) - 1)]
        t = np.linspace(left, right, _ZOOM_POINTS)
    return maximiser, maximum
