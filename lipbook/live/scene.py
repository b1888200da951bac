"""A scene: all that the reader of a live picture can change."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from lipbook._checks import as_count, as_finite, as_positive
from lipbook.live.clouds import FEWEST_POINTS, KINDS, MOST_POINTS, Cloud
from lipbook.live.engine import KERNELS, Question

VIEWS = ("solution", "path", "ball", "cone", "scales")
MOST_LABELS = FEWEST_POINTS  # Each needs a vertex of its own.


@dataclass(frozen=True)
class Scene:
    """The settings that `LivePicture` describes. They are checked, and made plain for JSON."""

    domain: str = "square"
    cloud: str = "random"
    kernel: str = "singular"
    n: int = 1500
    h: float = 0.15
    eps: float = 0.4
    labels: Any = ()
    show: str = "solution"
    edges: bool = False
    probe: Any = (0, 0)
    apex: Any = (0, 0)
    slope: float = 0.5

    def __post_init__(self) -> None:
        require_one_of(self.cloud, KINDS, "cloud")
        require_one_of(self.kernel, KERNELS, "kernel")
        require_one_of(self.show, VIEWS, "show")
        vars(self).update(
            n=as_count(self.n, "n"),
            h=as_positive(self.h, "h"),
            eps=as_positive(self.eps, "eps"),
            labels=_as_labels(self.labels),
            edges=bool(self.edges),
            probe=as_pair(self.probe, "probe"),
            apex=as_pair(self.apex, "apex"),
            slope=0.0 if self.slope == 0 else as_positive(self.slope, "slope"),
        )
        if not FEWEST_POINTS <= self.n <= MOST_POINTS:
            raise ValueError(f"n must be from {FEWEST_POINTS} to {MOST_POINTS}, not {self.n}")

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """Return the scene with these changes."""
        for name in changes:
            require_one_of(name, [field.name for field in fields(self)], "a setting")
        return replace(self, **changes)

    def question(self, cloud: Cloud) -> Question:
        """Return what the engine needs for this scene on its cloud."""
        if self.h > cloud.budget / self.n:
            raise ValueError(
                f"with {self.n} points, h must be at most {cloud.budget / self.n:.3g}: "
                "a larger graph is too slow to drag, and a job for lb.solve"
            )
        return Question(
            points=cloud.points[: self.n],
            labels=np.reshape(self.labels, (-1, 3)),
            probe=np.array(self.probe),
            apex=np.array(self.apex),
            gap=cloud.gap(self.n),
            kernel=KERNELS.index(self.kernel),
            edges=self.edges,
            paths=self.show == "path",
            cone=self.show == "cone",
            h=self.h,
            eps=self.eps,
            slope=self.slope,
            sigma=float(cloud.domain.sigma_phi(self.h)),
            reach=cloud.domain.r_omega,
        )


def require_one_of(value: Any, choices: Collection[str], name: str) -> None:
    """Raise an error that lists the choices, unless the value is among them."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def as_pair(pair: Any, name: str) -> list[float]:
    """Return two finite numbers as a list."""
    array = as_finite(pair, name)
    if array.shape != (2,):
        raise ValueError(f"{name} must be two numbers, not {pair!r}")
    return array.tolist()


def _as_labels(labels: Any) -> list[list[float]]:
    array = as_finite(labels, "labels")
    if array.size == 0:
        return []
    if array.ndim != 2 or array.shape[1] != 3 or len(array) > MOST_LABELS:
        raise ValueError(
            f"labels must be up to {MOST_LABELS} rows (x₁, x₂, value), not of shape {array.shape}"
        )
    return array.tolist()
