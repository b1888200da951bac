"""Mean errors and fitted rates, with their uncertainty."""

from __future__ import annotations

from importlib.resources import files

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from lipbook._checks import Floats
from lipbook.domains.base import Seed
from lipbook.studies.store import SETTING

_DRAWS_AT_ONCE = 50_000  # So many stay in the processor's cache.
_INTERVAL = (0.025, 0.975)  # The quantiles that bound 95%.
_RESAMPLES = 2000  # Fifty of them then lie beyond each end of the interval.
_DISTANCE_ROUNDING = 1e-12  # Times h. It stands in for the solver's bound where nothing is solved.
_AVERAGED = ["nominal_delta", "h", "vertices", "edges", "resolution", "delta", "seconds", "error"]
_SCALES = ("nominal_delta", "delta", "resolution", "h", "n")


def means(trials: pd.DataFrame) -> pd.DataFrame:
    """Average the trials of each setting and size.

    Parameters
    ----------
    trials
        A table from `run` or `read`.

    Returns
    -------
    DataFrame
        A row for each setting and size, with the means of its trials. ``trials`` counts them all,
        ``disconnected`` those that are left out of ``error`` and ``delta``, and ``admissible``
        those in which some ε satisfies Assumption 4. ``eps`` is the least such ε, and ``covered``
        the most vertices covered, in any trial. ``std`` is the error's standard deviation, and
        ``low`` to ``high`` is Student's 95% interval for its mean.

    Examples
    --------
    >>> study = lb.studies.Study(kernels="constant", scalings=(3, 1), sizes=256, trials=3)
    >>> trials = lb.studies.run(study, jobs=1, progress=False)
    >>> lb.studies.means(trials)[["n", "trials", "disconnected"]]
         n  trials  disconnected
    0  256       3             0
    """
    disconnected = trials["status"] != "ok"
    marked = trials.assign(
        disconnected=disconnected,
        admissible=trials["eps"] < np.inf,
        delta=trials["delta"].mask(disconnected),
    )
    table = marked.groupby([*SETTING, "n"], as_index=False).agg(
        trials=("seed", "size"),
        disconnected=("disconnected", "sum"),
        admissible=("admissible", "sum"),
        eps=("eps", "min"),
        covered=("covered", "max"),
        error_bound=("error_bound", "max"),
        **{column: (column, "mean") for column in _AVERAGED},
        std=("error", "std"),
    )
    count = table["trials"] - table["disconnected"]
    half_width = stdtrit(count - 1, max(_INTERVAL)) * table["std"] / np.sqrt(count)
    return table.assign(low=table["error"] - half_width, high=table["error"] + half_width)


def rates(trials: pd.DataFrame, against: str = "nominal_delta", rng: Seed = 0) -> pd.DataFrame:
    """Fit, for each setting, the least-squares slope of log(mean error) against log(mean δ).

    Parameters
    ----------
    trials
        A table from `run` or `read`.
    against
        The column that is δ: ``"nominal_delta"`` as in Section 6, the measured ``"delta"``,
        ``"resolution"`` or ``"h"``. Or ``"n"``, against which errors have a negative slope.
    rng
        A seed or a generator, for the bootstrap.

    Returns
    -------
    DataFrame
        A row for each setting, with its ``rate``. ``low`` to ``high`` is a 95% bootstrap interval,
        from resampling the trials of each size. It covers sampling error, and not a slope that
        changes with n. ``sizes`` counts those in the fit. A size is left out if no trial has an
        error above rounding, as when every vertex is labelled. A rate needs two sizes, and an
        interval two trials of each; otherwise they are NaN.

    Raises
    ------
    ValueError
        If ``against`` is none of those columns, or the study did not measure it.

    Examples
    --------
    >>> study = lb.studies.Study(kernels="constant", scalings=(3, 1), sizes=[256, 1024], trials=3)
    >>> trials = lb.studies.run(study, jobs=1, progress=False)
    >>> lb.studies.rates(trials)["rate"].round(1).tolist()
    [0.6]
    """
    if against not in _SCALES:
        raise ValueError(f"against must be one of {', '.join(_SCALES)}, not {against!r}")
    if trials.loc[trials["status"] == "ok", against].isna().any():
        raise ValueError(f"a study without a domain or sites has no {against}: use nominal_delta")
    rows = []
    for setting, group in trials.groupby(SETTING):
        solved = group[group["status"] == "ok"]
        pairs = solved[[against, "error"]].to_numpy(dtype=float)
        n = solved["n"].to_numpy()
        fitted = np.unique(n[above_rounding(solved)])
        sizes = [pairs[n == size] for size in fitted]
        disconnected = len(group) - len(solved)
        low, high = _bootstrap(sizes, rng)
        rows.append((*setting, len(group), disconnected, len(sizes), _rate(sizes), low, high))
    columns = [*SETTING, "trials", "disconnected", "sizes", "rate", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def above_rounding(trials: pd.DataFrame) -> pd.Series:
    """Say which trials have a larger error than rounding could cause."""
    rounding = trials["error_bound"].fillna(_DISTANCE_ROUNDING * trials["h"])
    return trials["error"] > rounding


def _rate(sizes: list[Floats]) -> float:
    """Return the slope through the sizes' means. Each size has a row (δ, error) for each trial."""
    if len(sizes) < 2:
        return np.nan
    return float(_slope(np.array([size.mean(axis=0) for size in sizes])))


def _bootstrap(sizes: list[Floats], rng: Seed) -> tuple[float, float]:
    """Return the ends of the interval for `_rate`."""
    if len(sizes) < 2 or min(len(size) for size in sizes) < 2:
        return np.nan, np.nan
    generator = np.random.default_rng(rng)
    resampled_means = [_resampled_means(size, generator) for size in sizes]
    low, high = np.quantile(_slope(np.array(resampled_means)), _INTERVAL)
    return low, high


def _resampled_means(size: Floats, generator: np.random.Generator) -> Floats:
    """Return the means (δ, error) of each resampling of one size's trials."""
    m = len(size)
    batch = 1 + _DRAWS_AT_ONCE // m
    means = np.empty((_RESAMPLES, 2))
    for part in np.split(means, range(batch, _RESAMPLES, batch)):
        # Drawing m − 1 of m trials gives their mean its full variance, also for small m.
        draws = generator.integers(m, size=(len(part), m - 1))
        part[:, 0] = size[draws, 0].mean(axis=1)
        part[:, 1] = size[draws, 1].mean(axis=1)
    return means


def _slope(pairs: Floats) -> Floats:
    """Return the log-log slopes along the first axis. The last holds δ and the error."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logarithms = np.log(pairs / pairs[0])
        x = logarithms[..., 0]
        y = logarithms[..., 1]
        x = x - x.mean(axis=0)
        return (x * y).sum(axis=0) / (x * x).sum(axis=0)


def stored(name: str) -> pd.DataFrame:
    """Return a summary of the book's own studies, as Chapter 13 plots it.

    Parameters
    ----------
    name
        ``"means"`` and ``"rates"`` are the tables of `means` and `rates`, with a column ``study``.
        ``"authors"`` has the results that Bungert, Calder and Roith published for Section 6, and
        ``"early_stop"`` compares their solver with this one. ``"percolation"`` has the means
        of the planar experiment in their sequel, which Chapter 16 repeats.

    Returns
    -------
    DataFrame

    Raises
    ------
    ValueError
        If there is no summary of this name.

    Examples
    --------
    >>> len(lb.studies.stored("authors"))
    54
    """
    folder = files("lipbook.studies") / "summaries"
    names = sorted(file.name.removesuffix(".csv") for file in folder.iterdir())
    if name not in names:
        raise ValueError(f"there is no stored summary {name!r}: use one of {', '.join(names)}")
    with (folder / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file)
