"""The book's figure style, and the plots that several chapters share.

Each plot draws on the axes that it is given, and passes extra keywords on to Matplotlib.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from matplotlib.tri import Triangulation, TriContourSet
from numpy.typing import ArrayLike
from scipy import sparse

from lipbook._checks import as_points
from lipbook.domains import Domain

BLUE, RED, GREEN = "#0072B2", "#D55E00", "#009E73"
PINK, ORANGE, SKY = "#CC79A7", "#E69F00", "#56B4E9"
INK, GREY = "#222222", "#999999"


def _merged(style: dict[str, Any], **defaults: Any) -> dict[str, Any]:
    """Return the style over the defaults. ``lw`` overrides ``linewidth``, and so on."""
    return normalize_kwargs(defaults, Line2D) | normalize_kwargs(style, Line2D)


def use_style() -> None:
    """Make the book's style Matplotlib's default."""
    matplotlib.style.use(Path(__file__).with_name("book.mplstyle"))


def panels(
    columns: int = 1, rows: int = 1, *, height: float = 3.3, width: float = 7, **options: Any
) -> tuple[Figure, Any]:
    """Return a figure as wide as the page, ``height`` inches a row, and its axes."""
    figure = Figure(figsize=(width, height * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def show(figure: Figure, alt: str) -> None:
    """Show a figure in a notebook. ``alt`` describes it for readers who cannot see it."""
    from lipbook import explorer  # Needs IPython, which the plots themselves do not.

    explorer.show(figure, alt)


def plane(ax: Axes) -> None:
    """Make the axes a piece of the plane: equal scales, and coordinates x₁ and x₂."""
    ax.set(aspect="equal", xlabel="$x_1$", ylabel="$x_2$")
    ax.locator_params(nbins=4, steps=[1, 2, 5, 10])
    ax.yaxis.labelpad = 2


def colour_bar(ax: Axes, colours: ScalarMappable, label: str) -> None:
    """Put a colour bar beside the axes, as tall as they are, with its label on top."""
    bar = ax.inset_axes((1.03, 0, 0.045, 0.9))
    ax.figure.colorbar(
        colours, cax=bar, ticks=MaxNLocator(5, steps=[1, 2, 5, 10])
    ).outline.set_visible(False)
    bar.set_title(label, loc="left", pad=8)


def cloud(
    ax: Axes, points: ArrayLike, values: ArrayLike | None = None, bar: str = "", **style: Any
) -> PathCollection:
    """Draw points, grey or coloured by ``values``. ``bar`` is the label of a colour bar."""
    points = as_points(points)
    style = {"s": np.clip(22000 / len(points), 1, 30), "linewidths": 0, "zorder": 2, **style}
    style = _merged(style, color=GREY) if values is None else {"c": values, **style}
    dots = ax.scatter(points[:, 0], points[:, 1], **style)
    plane(ax)
    if bar:
        colour_bar(ax, dots, bar)
    return dots


def outline(ax: Axes, domain: Domain, **style: Any) -> None:
    """Draw the boundary of a domain in the plane."""
    for curve in domain.outline():
        ax.plot(*curve.T, **_merged(style, color=INK, lw=0.8, zorder=3))
    plane(ax)


def labels(ax: Axes, points: ArrayLike, **style: Any) -> None:
    """Mark labelled points with red rings, through which their colour shows."""
    rings = {"s": 70, "facecolors": "none", "edgecolors": RED, "linewidths": 1.8, "zorder": 5}
    x, y = np.reshape(points, (-1, 2)).T
    style = {**rings, **style}
    ax.scatter(x, y, clip_on=False, **style)


def edges(ax: Axes, points: ArrayLike, W: Any, **style: Any) -> None:
    """Draw the edges of a graph. Beyond some 20,000 of them this is slow, and a blur."""
    points, pairs = as_points(points), sparse.triu(sparse.coo_array(W), k=1).nonzero()
    gaps = np.full((len(pairs[0]), 2), np.nan)  # One broken line is far quicker than many.
    line = np.stack([points[pairs[0]], points[pairs[1]], gaps], axis=1).reshape(-1, 2)
    ax.plot(*line.T, **_merged(style, color=GREY, lw=0.5, zorder=1))


def small_graph(
    ax: Axes,
    points: ArrayLike,
    W: Any,
    values: ArrayLike,
    labeled: ArrayLike = (),
    *,
    texts: Sequence[str] | None = None,
    weights: bool = False,
    **style: Any,
) -> None:
    """Draw a few vertices as discs that show their values, or ``texts``. NaN is left blank."""
    points, values = as_points(points), np.asarray(values, dtype=float)
    edges(ax, points, W, lw=1.5)
    x, y = points.T
    ax.scatter(x, y, s=760, color="white", edgecolors=GREY, zorder=2, clip_on=False)
    discs = ax.scatter(x, y, c=values, s=760, zorder=3, clip_on=False, **style)
    if np.size(labeled):
        labels(ax, points[np.asarray(labeled)], s=980, linewidths=2.5)
    written = ["" if np.isnan(v) else f"{round(v, 2) + 0:g}".replace("-", "−") for v in values]
    centred: dict[str, Any] = {"ha": "center", "va": "center", "size": 10}
    for place, value, text in zip(points, values, texts or written, strict=True):
        dark = np.dot(discs.cmap(discs.norm(value))[:3], (0.3, 0.59, 0.11)) < 0.5
        colour = "white" if dark and not np.isnan(value) else INK
        ax.annotate(text, place, color=colour, annotation_clip=False, zorder=4, **centred)
    if weights:
        for i, j, w in zip(*sparse.find(sparse.triu(sparse.coo_array(W), k=1)), strict=True):
            x, y = (points[i] + points[j]) / 2
            ax.text(x, y, f"{w:.3g}", bbox={"fc": "white", "lw": 0, "pad": 1}, **centred)
    ax.set_aspect("equal")
    ax.margins(0.15)
    ax.set_axis_off()


def level_sets(
    ax: Axes,
    points: ArrayLike,
    values: ArrayLike,
    domain: Domain | None = None,
    *,
    filled: bool = False,
    **style: Any,
) -> TriContourSet:
    """Draw level lines (or bands, if ``filled``) of values on a cloud, clipped to a domain."""
    points = as_points(points)
    mesh = Triangulation(points[:, 0], points[:, 1])
    if domain is not None:  # A triangle that spans a hole would interpolate across it.
        mesh.set_mask(~domain.contains(points[mesh.triangles].mean(axis=1)))
    lines = {"colors": INK, "linewidths": 0.6, "linestyles": "solid", "zorder": 3}
    plane(ax)
    if filled:
        return ax.tricontourf(mesh, values, **{"levels": 16} | style)
    style = {"levels": 12, **lines, **style}
    return ax.tricontour(mesh, values, **style)


def rate(ax: Axes, x: ArrayLike, y: ArrayLike, label: str = "", **style: Any) -> float:
    """Plot y against x on logarithmic axes with the best power law, and return its exponent.

    Examples
    --------
    >>> round(rate(panels()[1], [1, 2, 4], [3, 12, 48]), 6)
    2.0
    """
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if not (np.all(x > 0) and np.all(y > 0) and np.unique(x).size > 1):
        raise ValueError("a power law needs positive x and y, and two or more distinct x")
    slope, height = np.polyfit(np.log(x), np.log(y), 1)
    text = f"{label}{', ' if label else ''}slope {slope:.2f}".replace("slope -", "slope −")
    (dots,) = ax.loglog(x, y, **_merged(style, marker="o", ls="none", label=text))
    ax.loglog(x, np.exp(height) * x**slope, color=dots.get_color(), lw=1)
    plain_ticks(ax, x, y)
    ax.legend()
    return float(slope)


def plain_ticks(ax: Axes, x: ArrayLike, y: ArrayLike) -> None:
    """Mark a logarithmic axis at 1, 2, 5, 10, … if its data span less than two powers of ten."""
    for axis, data in ((ax.xaxis, x), (ax.yaxis, y)):
        if np.ptp(np.log10(data)) < 2:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())


def notice(ax: Axes, text: str) -> None:
    """Write a remark across the foot of the axes, such as that a hypothesis fails."""
    box = {"boxstyle": "round", "fc": "#FFF4EC", "ec": RED}
    place: dict[str, Any] = {"transform": ax.transAxes, "ha": "center", "va": "bottom"}
    ax.text(0.5, 0.03, text, size=10, bbox=box, zorder=9, in_layout=False, **place)


def falls_apart(ax: Axes, points: ArrayLike, stranded: ArrayLike) -> None:
    """Cross out the vertices that reach no label (``DisconnectedError.vertices``), and say so."""
    lost = as_points(points)[np.asarray(stranded)]
    size = np.clip(4000 / len(lost), 2, 25)
    ax.scatter(
        lost[:, 0], lost[:, 1], marker="x", color=RED, s=size, linewidths=size**0.5 / 4, zorder=4
    )
    count = "1 vertex reaches" if len(lost) == 1 else f"{len(lost):,} vertices reach"
    notice(ax, f"The graph falls apart:\n{count} no label")
