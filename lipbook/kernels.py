"""Kernel profiles η, which turn the distance between two points into the weight of their edge."""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike

from lipbook._checks import Floats, as_positive

_NEAR_ZERO = 1e-100  # Stands in for t → 0, where η itself need not be defined.
_PROBES = np.concatenate([np.geomspace(1e-12, 1e-3, 200), np.linspace(0, 1, 1001)[2:]])


class Kernel:
    """A profile η on (0, 1], cut off beyond 1, with the constants of Assumption 1.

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
    >>> tent = Kernel(lambda t: 1 - t)
    >>> round(tent.t0, 6), round(tent.sigma, 6), round(tent.tau, 6)
    (0.5, 0.25, 0.25)
    >>> tent([0.25, 2.0])
    array([0.75, 0.  ])
    """

    def __init__(self, function: Callable[[Floats], ArrayLike], name: str | None = None) -> None:
        if not callable(function):
            raise ValueError(f"a kernel is made from a function of t, not from {function!r}")
        self.function = function
        self.name = name or str(getattr(function, "__name__", "kernel"))
        try:
            eta = self(_PROBES)
        except (TypeError, ValueError):  # It takes one number at a time.
            self.function = np.vectorize(function, otypes=[float])
            eta = self(_PROBES)
        for fails, clause in [
            (~(np.isfinite(eta) & (eta >= 0)), "η must be finite and nonnegative"),
            (eta[1:] > eta[:-1] * (1 + 1e-12), "η must not increase"),
        ]:
            if fails.any():
                t = _PROBES[fails.argmax()]
                raise ValueError(f"Assumption 1 fails at t = {t:.3g}: {clause}")
        self.t0, self.sigma = _last_maximum(lambda t: t * self(t), _PROBES)
        if self.sigma == 0 or self.t0 < 1e-9:
            raise ValueError("Assumption 1 fails: t·η(t) must attain a positive maximum at t₀ > 0")

    def __call__(self, t: ArrayLike) -> Floats:
        """Return η(t), which is 0 beyond t = 1, and at t = 0 its limit from the right."""
        t = np.asarray(t, dtype=np.float64)
        inside = self.function(np.clip(t, _NEAR_ZERO, 1))
        return np.where(t <= 1, np.asarray(inside, dtype=np.float64), 0.0)

    def __repr__(self) -> str:
        return f"Kernel({self.name}: t₀={self.t0:.4g}, σ_η={self.sigma:.4g}, τ_η={self.tau:.4g})"

    @cached_property
    def tau(self) -> float:
        """τ_η of (5.14): how much longer than its Euclidean length a short edge can be, over h."""
        probes = np.concatenate([[0.0], _PROBES * self.t0])
        excess = _last_maximum(lambda t: self.sigma / self(t) - t, probes)[1]
        return excess if excess > 1e-14 else 0.0

    @cached_property
    def unbounded(self) -> bool:
        """Whether η(t) still grows as t → 0."""
        return bool(self(_NEAR_ZERO) > 1.01 * self(_NEAR_ZERO**0.5))


def _last_maximum(function: Callable[[Floats], Floats], t: Floats) -> tuple[float, float]:
    """Return the largest maximiser, up to rounding, and the maximum, by refining the grid t."""
    for _ in range(6):
        values = function(t)
        best = np.flatnonzero(values >= values.max() - 4e-16 * abs(values.max()))[-1]
        found = float(t[best]), float(values[best])
        t = np.linspace(t[max(best - 1, 0)], t[min(best + 1, len(t) - 1)], 201)
    return found


def constant() -> Kernel:
    """Return η(t) = 1, which gives every edge the same weight.

    >>> constant()
    Kernel(constant: t₀=1, σ_η=1, τ_η=1)
    """
    return Kernel(np.ones_like, "constant")


def gaussian(sigma: float = 0.5) -> Kernel:
    """Return η(t) = exp(−t²/2σ²).

    >>> gaussian()
    Kernel(gaussian: t₀=0.5, σ_η=0.3033, τ_η=0.3033)
    """
    sigma = as_positive(sigma, "sigma")
    name = "gaussian" if sigma == 0.5 else f"gaussian({sigma!r})"
    kernel = Kernel(lambda t: np.exp(t * t * (-0.5 / sigma**2)), name)
    kernel.t0 = min(sigma, 1.0)  # A search finds a smooth maximiser to eight digits only.
    return kernel


def singular(p: float = 1.0) -> Kernel:
    """Return η(t) = t⁻ᵖ for 0 < p ≤ 1. With p = 1, an edge has its Euclidean length.

    >>> singular()
    Kernel(singular: t₀=1, σ_η=1, τ_η=0)
    """
    if as_positive(p, "p") > 1:
        raise ValueError(f"Assumption 1 needs p ≤ 1, not {p}: t·η(t) is unbounded")
    return Kernel(lambda t: t**-p, "singular" if p == 1 else f"singular({p!r})")


KernelLike = str | Kernel | Callable[[Floats], ArrayLike]


def as_kernel(kernel: KernelLike) -> Kernel:
    """Return the :class:`Kernel` for a name ("constant", "gaussian", "singular") or a function."""
    if isinstance(kernel, Kernel):
        return kernel
    if callable(kernel) and kernel in (constant, gaussian, singular):  # Named, but not called.
        return _named(kernel.__name__)
    return _named(kernel) if isinstance(kernel, str) else Kernel(kernel)


@cache
def _named(name: str) -> Kernel:
    makers: dict[str, Callable[[], Kernel]] = {
        "constant": constant,
        "gaussian": gaussian,
        "singular": singular,
    }
    if name.lower() not in makers:
        raise ValueError(f"unknown kernel {name!r}: use one of {', '.join(makers)}, or a Kernel")
    return makers[name.lower()]()
