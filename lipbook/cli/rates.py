"""``lipbook rates``: run a convergence study, and print its fitted rates."""

import argparse
from fractions import Fraction
from pathlib import Path

import pandas as pd

from lipbook import studies
from lipbook.studies.settings import DOMAINS, EXACT, LABELS

_PLOTS = (".png", ".pdf", ".svg")
_CURVE = ["kernel", "scaling", "labels"]


def scaling(text: str) -> tuple[float, float]:
    """Read ``a,b``, where either may be a fraction."""
    try:
        a, b = (float(Fraction(part)) for part in text.split(","))
    except (ValueError, ArithmeticError):
        raise argparse.ArgumentTypeError(f"write a,b as in 1.1,2/3, not {text!r}") from None
    return a, b


def size(text: str) -> int:
    """Read ``4096`` or ``2^12``."""
    return 2 ** min(int(text[2:]), 99) if text.startswith("2^") else int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options. Those of the study are passed on only if they are given."""
    parser.epilog = (
        "Example: lipbook rates --kernels singular --sizes 2^12 2^13 --output trials.csv"
    )
    add = parser.add_argument_group("the study", argument_default=argparse.SUPPRESS).add_argument
    several: dict = {"nargs": "+", "action": "extend"}
    add("--domain", type=str.lower, choices=DOMAINS, help="default: star")
    add(
        "--exact",
        type=str.lower,
        choices=EXACT,
        help="default: aronsson; polar_angle on the sector",
    )
    add(
        "--kernels",
        **several,
        metavar="K",
        help="constant, gaussian or singular (default: constant singular)",
    )
    add(
        "--scalings",
        **several,
        type=scaling,
        metavar="A,B",
        help="h = A*delta^B (default: 3,1 1.1,0.6666 0.65,0.5)",
    )
    add("--labels", **several, type=str.lower, choices=LABELS, help="default: closest")
    add(
        "--sizes",
        **several,
        type=size,
        metavar="N",
        help="points per unit area (default: 2^9 2^10 2^11 2^12)",
    )
    add("--trials", type=int, help="samples of each size (default: 10)")
    add("--seed", type=int, help="the first sample's seed (default: 0)")
    add("--cloud", type=str.lower, choices=["random", "grid"], help="default: random")
    add = parser.add_argument
    add("--output", type=Path, metavar="FILE.csv", help="keep the trials here, and resume from it")
    add("--plot", type=Path, metavar="FILE", help=f"write a log-log plot ({', '.join(_PLOTS)})")
    add("--measured", action="store_true", help="fit against the measured delta, not the nominal")
    add("--jobs", type=int, help="the most processes to use (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler")
    add("--quiet", action="store_true", help="show no progress bar")


def run(args: argparse.Namespace) -> None:
    """Run the study, print a row for each setting, and write the plot if one is wanted."""
    others = {"command", "output", "plot", "measured", "jobs", "scheduler", "quiet"}
    study = studies.Study(**{k: v for k, v in vars(args).items() if k not in others})
    if args.plot:
        if args.plot.suffix.lower() not in _PLOTS or not args.plot.parent.is_dir():
            raise ValueError(f"--plot needs a {' or '.join(_PLOTS)} file in an existing folder")
        if args.output and args.plot.resolve() == args.output.resolve():
            raise ValueError("--plot and --output name the same file")
    trials = studies.run(
        study, args.output, jobs=args.jobs, scheduler=args.scheduler, progress=not args.quiet
    )
    against = "delta" if args.measured else "nominal_delta"
    means, rates = studies.means(trials), studies.rates(trials, against)
    table = rates.merge(means.loc[means["n"] == study.sizes[-1], [*_CURVE, "error"]], on=_CURVE)
    shown = table[[*_CURVE, "trials", "disconnected", "error", "sizes", "rate", "low", "high"]]
    formats = {"error": "{:.3g}".format} | dict.fromkeys(["rate", "low", "high"], "{:.2f}".format)
    title = "{1} on the {0}, {3} points".format(*study.names)
    print(f"{title}, n = {', '.join(map(str, study.sizes))}\n")
    print(shown.to_string(index=False, formatters=formats, na_rep="-"))
    print(
        f"\nerror: the mean at n = {study.sizes[-1]}. rate: the slope of log(mean error) against "
        f"log({against}).\nlow, high: its 95% bootstrap interval. Both omit disconnected trials.\n"
        "sizes: how many were fitted, which takes an error above rounding. A rate needs two."
    )
    if args.plot:
        _plot(means, table, against, title, args.plot)


def _plot(means: pd.DataFrame, rates: pd.DataFrame, against: str, title: str, path: Path) -> None:
    from lipbook import plots

    means = means[means["error"] > 0]
    if means.empty:
        raise ValueError("there is nothing to plot: every trial was disconnected, or had no error")
    plots.use_style()
    figure, ax = plots.panels(height=4.5, width=9)
    for k, fit in enumerate(rates.itertuples()):
        curve = means[(means[_CURVE] == [fit.kernel, fit.scaling, fit.labels]).all(axis=1)]
        label = f"{fit.kernel}, {fit.scaling}, {fit.labels}: "
        label += "no rate" if pd.isna(fit.rate) else f"{fit.rate:.2f}"
        label += f"\n({fit.disconnected} disconnected)" if fit.disconnected else ""
        half = curve["high"] - curve["error"]
        ax.errorbar(curve[against], curve["error"], half, marker="osD^v"[k % 5], label=label)
    ax.set(xscale="log", yscale="log", title=title, ylabel="mean error, with its 95% interval")
    ax.set_xlabel(r"measured $\delta_n$" if against == "delta" else r"nominal $\delta$")
    plots.plain_ticks(ax, means[against], means["error"])
    figure.legend(loc="outside right center", title="setting: rate", fontsize=9)
    figure.savefig(path, dpi=150)
