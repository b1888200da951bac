"""The paper's hypotheses, as checks."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from lipbook._checks import Floats, as_finite, as_points, as_positive
from lipbook.domains import Domain
from lipbook.exact import least_slope
from lipbook.graphs import as_graph, as_labels, lipschitz_constant
from lipbook.kernels import KernelLike, as_kernel
from lipbook.theory.arguments import Phi, as_lengths, as_phi, reach_of, sigma_of
from lipbook.theory.report import Inequality, Report


def assumption_1(kernel: KernelLike) -> Report:
    """Check a kernel, or a bare function η on (0, 1], at 4,000 points from 10⁻⁹ to 1.

    A kernel is cut off at t = 1, so the condition on its support always holds.

    Examples
    --------
    >>> assumption_1("gaussian").failed, assumption_1(lambda t: t**-2).failed
    ([], ['peak'])
    """
    t = np.r_[np.geomspace(1e-9, 9e-4, 1000), np.linspace(1e-3, 1 - 1e-9, 3000)]
    function = kernel if callable(kernel) else as_kernel(kernel)
    eta = as_finite(function(t), "the kernel's values") + 0 * t
    peak = t * eta
    return Report(
        sign=Inequality("0 ≤ min η", 0, eta.min()),
        monotone=Inequality("largest rise of η ≤ 0", np.diff(eta).max(), 0),
        positive=Inequality("0 < σ_η", 0, peak.max(), strict=True),
        peak=Inequality("tη(t) near 0 ≤ its peak beyond", peak[0] * (1 - 1e-12), peak[100:].max()),
    )


def assumption_2(domain: Domain, phi: Phi = None, rng: int | np.random.Generator = 0) -> Report:
    """Check that φ(h)/h falls as h → 0, and (2.13) on pairs of boundary and random points.

    Here φ is the domain's own unless another is given. Samples can refute, but not prove.

    Examples
    --------
    >>> from lipbook.domains import LShape, Star
    >>> assumption_2(LShape()).failed, assumption_2(Star(), lambda h: 0.05 * h**1.5).failed
    (['limit'], ['2.13'])
    """
    function, size = as_phi(domain if phi is None else phi), np.ptp(domain.bounds, axis=0).max()
    rings = domain.outline() if domain.dim == 2 else []
    edges = [
        np.linspace(r[:-1], r[1:], 400 // len(r), endpoint=False) for r in rings if len(r) < 99
    ]
    x = np.vstack([domain.sample(200, rng), *rings, *(edge.reshape(-1, 2) for edge in edges)])
    x = x[domain.contains(x)]
    chord = np.linalg.norm(x[:, None] - x, axis=-1)
    i, j = np.nonzero(np.triu(chord <= domain.r_omega, 1))
    excess = domain.distance(x[i], x[j]) - chord[i, j] - function(chord[i, j])
    fine, coarse = (float(function(s) / s) for s in size * np.array([1e-12, 1e-2]))
    return Report(
        {
            "limit": Inequality("φ(h)/h at least halves as h → 0", fine, coarse / 2),
            "2.13": Inequality("d_Ω − ‖x − y‖ − φ ≤ rounding", excess.max(initial=0), 1e-7 * size),
        }
    )


def assumption_3(
    domain: Domain,
    points: ArrayLike,
    W: Any,
    labeled: ArrayLike,
    values: ArrayLike,
    sites: ArrayLike,
    g: ArrayLike,
    *,
    lipschitz: float,
    C: float,
) -> Report:
    """Check the graph's labels (``labeled``, ``values``) against the true ones (``sites``, ``g``).

    The assumption concerns a sequence of graphs. One graph can only be held to given constants:
    ``lipschitz`` for both Lipschitz constants, and C for the labels' error.

    Examples
    --------
    >>> from lipbook.domains import Box
    >>> graph = Box(0, 1), [0, 1], [[0, 1], [1, 0]]
    >>> assumption_3(*graph, [0, 1], [2, 3], [0, 1], [0, 1], lipschitz=1, C=1)["error"]
    label error ≤ C δₙ: FAILS by 1.5 (2 against 0.5)
    """
    W, x, z = as_graph(W), as_points(points), as_points(sites, "sites")
    indices, labels = as_labels(W, labeled, values)
    if labels.ndim != 1 or len(x) != W.shape[0]:
        raise ValueError("need one value for each labelled vertex, and one point for each vertex")
    bound, true_slope = as_positive(lipschitz, "lipschitz"), least_slope(z, g, domain)
    slope = lipschitz_constant(W, np.bincount(indices, labels, len(x)), indices)
    error = abs(labels[KDTree(x[indices]).query(z)[1]] - g).max()
    allowed = as_positive(C, "C") * graph_resolution(domain, x, x[indices], z)
    return Report(
        graph=Inequality("Lipₙ(gₙ) ≤ bound", slope, bound),
        continuum=Inequality("Lip_Ω(g) ≤ bound", true_slope, bound),
        error=Inequality("label error ≤ C δₙ", error, allowed),
    )


def assumption_4(
    delta: float, h: float, eps: float, kernel: KernelLike = "constant", phi: Phi = None
) -> Report:
    """Check (2.17a–c), which keep the three scales δₙ < h < ε apart.

    Examples
    --------
    >>> assumption_4(delta=0.02, h=0.1, eps=0.4)
    (2.17a) h ≤ r_Ω: holds (0.1 against inf)
    (2.17b) h/ε < 1/2: holds (0.25 against 0.5)
    (2.17c) σ_φ + δₙ/h ≤ t₀(1 − 2h/ε)/(4 + 2σ_φ): FAILS by 0.075 (0.2 against 0.125)
    """
    delta, h, eps = as_positive(delta, "delta"), as_positive(h, "h"), as_positive(eps, "eps")
    sigma = float(sigma_of(phi, np.array(h)))
    room = as_kernel(kernel).t0 * (1 - 2 * h / eps) / (4 + 2 * sigma)
    return Report(
        {
            "2.17a": Inequality("h ≤ r_Ω", h, reach_of(phi)),
            "2.17b": Inequality("h/ε < 1/2", h / eps, 0.5, strict=True),
            "2.17c": Inequality("σ_φ + δₙ/h ≤ t₀(1 − 2h/ε)/(4 + 2σ_φ)", sigma + delta / h, room),
        }
    )


def smallest_eps(
    delta: ArrayLike, h: ArrayLike, kernel: KernelLike = "constant", phi: Phi = None
) -> Floats:
    """Return the least ε that Assumption 4 admits, or infinity if it admits none.

    Examples
    --------
    >>> smallest_eps(1, [3, 8]).round(9).tolist()
    [inf, 32.0]
    """
    delta, h = as_lengths(delta=delta, h=h)
    sigma = sigma_of(phi, h)
    room = 1 - (sigma + delta / h) * (4 + 2 * sigma) / as_kernel(kernel).t0
    with np.errstate(divide="ignore"):  # The factor above 1 keeps rounding from failing (2.17c).
        return 2 * h * (1 + 1e-13) / np.where((room > 0) & (h <= reach_of(phi)), room, 0)


def graph_resolution(
    domain: Domain, points: ArrayLike, labeled_points: ArrayLike, sites: ArrayLike
) -> float:
    """Return δₙ of (2.5): the cloud's resolution or, if larger, the distance d_H(𝒪ₙ, 𝒪).

    ``labeled_points`` are the coordinates of 𝒪ₙ, and ``sites`` those of 𝒪 (finely sampled).

    Examples
    --------
    >>> from lipbook.domains import Box
    >>> graph_resolution(Box(0, 1), [0, 0.5, 1], labeled_points=[0, 0.5], sites=[0])
    0.5
    """
    a, b = (
        domain.require(as_points(s), "labelled points and sites") for s in (labeled_points, sites)
    )
    return max(float(domain.resolution(points)), hausdorff(a, b))


def hausdorff(a: Floats, b: Floats) -> float:
    """Return the Hausdorff distance between two sets of points, which is ∞ if one is empty."""
    return float(np.r_[KDTree(a).query(b)[0], KDTree(b).query(a)[0]].max())


def lemma_5_5_applies(
    delta: float, h: float, kernel: KernelLike = "constant", phi: Phi = None
) -> Report:
    """Check the hypotheses of Lemma 5.5: h ≤ r_Ω and (5.12).

    Examples
    --------
    >>> lemma_5_5_applies(delta=1, h=3).failed
    ['5.12']
    """
    delta, h = as_positive(delta, "delta"), as_positive(h, "h")
    room = as_kernel(kernel).t0 / (4 + 2 * float(as_phi(phi)(delta)) / delta)
    return Report(
        {
            "2.17a": Inequality("h ≤ r_Ω", h, reach_of(phi)),
            "5.12": Inequality("δₙ/h ≤ t₀/(4 + 2φ(δₙ)/δₙ)", delta / h, room),
        }
    )
