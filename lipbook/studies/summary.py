"""Mean errors and fitted rates, with their uncertainty."""

from importlib.resources import files

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from lipbook.domains.base import Seed
from lipbook.studies.store import SETTING

_RESAMPLES = 2000
_AVERAGED = ["nominal_delta", "h", "vertices", "edges", "resolution", "delta", "seconds", "error"]


def means(trials: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each setting and size, with the means of its trials.

    ``trials`` counts them all, ``disconnected`` those that are left out of ``error`` and ``delta``,
    and ``admissible`` those in which some ε satisfies Assumption 4. ``eps`` is the least such ε,
    and ``covered`` the most vertices covered, in any trial. ``std`` is the error's standard
    deviation, and ``low`` to ``high`` is Student's 95% interval for its mean.
    """
    lost = trials["status"] != "ok"
    table = (
        trials.assign(disconnected=lost, admissible=trials["eps"] < np.inf)
        .assign(delta=trials["delta"].mask(lost))
        .groupby([*SETTING, "n"], as_index=False)
        .agg(
            trials=("seed", "size"),
            disconnected=("disconnected", "sum"),
            admissible=("admissible", "sum"),
            eps=("eps", "min"),
            covered=("covered", "max"),
            error_bound=("error_bound", "max"),
            **{column: (column, "mean") for column in _AVERAGED},
            std=("error", "std"),
        )
    )
    count = table["trials"] - table["disconnected"]
    half = stdtrit(count - 1, 0.975) * table["std"] / np.sqrt(count)
    return table.assign(low=table["error"] - half, high=table["error"] + half)


def rates(trials: pd.DataFrame, against: str = "nominal_delta", rng: Seed = 0) -> pd.DataFrame:
    """Return, for each setting, the least-squares slope of log(mean error) against log(mean δ).

    The δ is the column ``against``: ``"nominal_delta"`` as in Section 6, the measured ``"delta"``,
    ``"resolution"`` or ``"h"``. ``low`` to ``high`` is a 95% bootstrap interval, from resampling
    the trials of each size. It covers sampling error, and not a slope that changes with n.

    ``sizes`` counts those in the fit. A size is left out if no trial has an error above rounding,
    as when every vertex is labelled. A rate needs two sizes, and an interval two trials of each;
    otherwise they are NaN.

    Examples
    --------
    >>> from lipbook.studies import Study, run
    >>> study = Study(kernels="constant", scalings=(3, 1), sizes=[256, 1024], trials=3)
    >>> rates(run(study, jobs=1, progress=False))["rate"].round(1).tolist()
    [0.6]
    """
    if against not in (choices := ("nominal_delta", "delta", "resolution", "h")):
        raise ValueError(f"against must be one of {', '.join(choices)}, not {against!r}")
    rows = []
    for setting, group in trials.groupby(SETTING):
        solved = group[group["status"] == "ok"]
        rounding = solved["error_bound"].fillna(1e-12 * solved["h"])
        visible = (solved["error"] > rounding).groupby(solved["n"]).transform("any").astype(bool)
        sizes = [size[[against, "error"]].to_numpy() for _, size in solved[visible].groupby("n")]
        rate = low = high = np.nan
        if len(sizes) > 1:
            rate = float(_slope(np.array([size.mean(axis=0) for size in sizes])))
            if min(map(len, sizes)) > 1:
                # Drawing m − 1 of m trials gives their mean its full variance, also for small m.
                draw = np.random.default_rng(rng).choice
                resampled = [draw(s, (_RESAMPLES, len(s) - 1)).mean(axis=1) for s in sizes]
                low, high = np.quantile(_slope(np.array(resampled)), [0.025, 0.975])
        rows.append((*setting, len(group), len(group) - len(solved), len(sizes), rate, low, high))
    columns = [*SETTING, "trials", "disconnected", "sizes", "rate", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def _slope(pairs: np.ndarray) -> np.ndarray:
    """Fit along the first axis. The last holds δ and the error."""
    with np.errstate(divide="ignore", invalid="ignore"):
        x, y = np.moveaxis(np.log(pairs / pairs[0]), -1, 0)
        x = x - x.mean(axis=0)
        return (x * y).sum(axis=0) / (x * x).sum(axis=0)


def stored(name: str) -> pd.DataFrame:
    """Return a summary of the book's own studies, as Chapter 13 plots it.

    ``"means"`` and ``"rates"`` are the tables of `means` and `rates`, with a column ``study``.
    ``"authors"`` has the results that Bungert, Calder and Roith published for Section 6, and
    ``"early_stop"`` compares their solver with this one.

    Examples
    --------
    >>> len(stored("authors"))
    54
    """
    folder = files("lipbook.studies") / "summaries"
    names = sorted(file.name.removesuffix(".csv") for file in folder.iterdir())
    if name not in names:
        raise ValueError(f"there is no stored summary {name!r}: use one of {', '.join(names)}")
    with (folder / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file)
