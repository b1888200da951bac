"""Run the trials of a study that its file does not hold yet."""

import math
import os
from functools import partial
from itertools import groupby, product

import joblib
import numpy as np
import pandas as pd
from tqdm import tqdm

from lipbook._checks import as_count
from lipbook.studies.settings import Study
from lipbook.studies.store import PROBLEM, Journal, as_table
from lipbook.studies.trial import Key, Row, measure
from lipbook.studies.workers import peak_memory, workers


def run(
    study: Study,
    output: str | os.PathLike | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Run the trials of a study, and return a table with a row for each.

    Parameters
    ----------
    output
        A CSV file that receives the rows as they are finished. Trials that it holds already are not
        run again, so a study can be resumed, or extended by more trials, sizes or settings. First,
        one stored row is recomputed for each kernel, scaling and label set, in case a function
        has changed.
    jobs
        The most processes to use; by default one for each core. Fewer run if memory is short.
    scheduler
        The address of a Dask scheduler, whose workers then run the trials. They need lipbook, and
        a restart after you edit a module that the study uses.
    progress
        Whether to show a progress bar.

    Raises
    ------
    ValueError
        If ``output`` holds anything but trials of this study, or a trial would not fit in memory.

    Examples
    --------
    >>> trials = run(Study(scalings=(3, 1), sizes=256, trials=2), jobs=1, progress=False)
    >>> trials[["kernel", "seed", "status"]]
         kernel  seed status
    0  constant     0     ok
    1  constant     1     ok
    2  singular     0     ok
    3  singular     1     ok
    """
    jobs = joblib.cpu_count() if jobs is None else as_count(jobs, "jobs")
    # Seeds change slowest, so that an unfinished file covers every setting.
    choices = product(study.seeds, study.sizes, study.scalings, study.kernels, study.labels)
    keys = [Key(n, seed, *setting) for seed, n, *setting in choices]
    journal = None if output is None else Journal(output)
    done = {_key(row): row for row in journal.rows} if journal else {}
    if journal:
        _require_same_settings(study, journal)
    probes, missing = _probes(done), [key for key in keys if key not in done]
    samples = [list(group) for _, group in groupby(missing, lambda key: key[:2])]
    peak = max(peak_memory(study, n) for n in {key.n for key in probes + missing})
    task = joblib.delayed(partial(measure, study))

    with workers(min(jobs, max(len(samples), 1)), scheduler, peak) as parallel:
        for (row,) in list(parallel(task([key]) for key in probes)):
            _require_same_result(row, done[_key(row)], output)
        with tqdm(total=len(keys), initial=len(done), unit="trial", disable=not progress) as bar:
            for rows in parallel(map(task, samples)):
                if journal:
                    journal.append(rows)
                done |= {_key(row): row for row in rows}
                bar.update(len(rows))
    return as_table(list(done.values()))


def _key(row: Row) -> Key:
    return Key(*(row[name] for name in Key._fields))


def _probes(done: dict[Key, Row]) -> list[Key]:
    """Choose each setting's cheapest trial that has an error, and so would show a change."""
    probes: dict[tuple, Key] = {}
    for key in sorted(done, key=lambda key: (not done[key]["error"] > 1e-9, done[key]["edges"])):
        probes.setdefault(key[2:], key)
    return list(probes.values())


def _different(path: object, reason: str, advice: str = "Choose another file") -> ValueError:
    return ValueError(f"{path} belongs to a different study: {reason}. {advice}.")


def _require_same_settings(study: Study, journal: Journal) -> None:
    allowed: dict = {column: [name] for column, name in zip(PROBLEM, study.names, strict=True)}
    allowed |= {"kernel": study.kernels, "scaling": study.scalings, "labels": study.labels}
    allowed |= {"n": study.sizes, "seed": study.seeds}
    bandwidths = {n: study.bandwidths(n) for n in study.sizes}
    for row in journal.rows:
        for column, values in allowed.items():
            if row[column] not in values:
                reason = f"it has a trial with {column} = {row[column]!r}"
                if column in PROBLEM:
                    raise _different(journal.path, reason)
                raise _different(journal.path, reason, "Include that, or choose another file")
        if not math.isclose(row["h"], h := bandwidths[row["n"]][row["scaling"]], rel_tol=1e-6):
            raise _different(journal.path, f"{row['scaling']} gave h = {row['h']}, and now {h}")


def _require_same_result(new: Row, old: Row, path: object) -> None:
    rounding = np.nansum([new["error_bound"], old["error_bound"]])
    for column, slack in {"vertices": 0, "edges": 0, "labeled": 0, "error": rounding}.items():
        if not np.isclose(new[column], old[column], rtol=1e-7, atol=slack, equal_nan=True):
            trial = ", ".join(f"{name} = {value}" for name, value in _key(old)._asdict().items())
            change = f"had {column} = {old[column]}, and now has {new[column]}"
            raise _different(path, f"the trial with {trial} {change}")
