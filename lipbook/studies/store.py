"""The CSV file of trials. It only ever grows, and a row counts once its last field is written."""

import csv
import io
import math
import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from lipbook._checks import as_positive
from lipbook.studies.trial import Row

PROBLEM = ["domain", "exact", "sites", "cloud"]
SETTING = [*PROBLEM, "kernel", "scaling", "labels"]
COLUMNS: dict[str, type] = (
    dict.fromkeys(SETTING, str)
    | {"n": int, "seed": int, "nominal_delta": float, "h": float}
    | {"vertices": int, "edges": int, "labeled": int, "resolution": float, "delta": float}
    | {"eps": float, "covered": int, "status": str}
    | {"error": float, "error_bound": float, "seconds": float}
)
FORMAT = "v1"
_HEADER = [*COLUMNS, "format"]


def read(path: str | os.PathLike) -> pd.DataFrame:
    """Return the trials in a file that `run` wrote, without a last row that was cut short.

    Raises
    ------
    ValueError
        If the file has other columns, or a row is damaged or repeated.
    """
    return as_table(_parse(Path(path).read_bytes(), path)[0])


def as_table(rows: list[Row]) -> pd.DataFrame:
    """Return rows as a table, in an order that does not depend on when each was computed."""
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    return table.sort_values([*SETTING, "n", "seed"], ignore_index=True)


class Journal:
    """The rows of a file, and the means to add more. Nothing is written until `append`."""

    def __init__(self, path: str | os.PathLike) -> None:
        self.path = Path(path)
        with self.path.open("a+b") as file:  # If we may not write, fail before the work is done.
            file.seek(0)
            content = file.read()
        self.rows, self._sound = _parse(content, path)
        self._size = len(content)
        if self._sound == 0:
            self._opening = _lines([_HEADER])
        else:
            self._opening = b"" if content[self._sound - 1] in b"\r\n" else b"\n"

    def append(self, rows: list[Row]) -> None:
        """Put these rows on the disk, in place of any row that was cut short."""
        fields = ([row[c] if row[c] == row[c] else "" for c in COLUMNS] + [FORMAT] for row in rows)
        with self.path.open("ab") as file:
            if file.tell() != self._size:
                raise OSError(f"{self.path} was changed by another program while the study ran")
            file.truncate(self._sound)
            self._sound += file.write(self._opening + _lines(fields))
            file.flush()
            os.fsync(file.fileno())
        self._size, self._opening = self._sound, b""


def _lines(rows: Iterable[list]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _parse(content: bytes, path: str | os.PathLike) -> tuple[list[Row], int]:
    """Return the complete rows, and how many bytes of the content to keep."""
    if _lines([_HEADER]).startswith(content):
        return [], 0
    rows: dict[tuple, Row] = {}
    header = None
    for number, line in enumerate(content.splitlines(keepends=True), 1):
        try:
            fields = [
                f.strip() for f in next(csv.reader([line.decode("utf-8-sig", "replace")]), [])
            ]
            if not any(fields):
                continue
            if header is None:
                if (header := [field.lower() for field in fields]) != _HEADER:
                    raise ValueError(_wrong_header(header))
            elif line[-1] not in b"\r\n" and (
                len(fields) < len(_HEADER) or fields[-1] in ("", "v")
            ):
                return list(rows.values()), len(content) - len(line)
            else:
                row = _row(fields)
                if rows.setdefault(tuple(row[c] for c in [*SETTING, "n", "seed"]), row) is not row:
                    raise ValueError("this trial is in the file twice")
        except (ValueError, csv.Error) as error:
            raise ValueError(f"{path}, line {number}: {error}. The file is unchanged.") from error
    return list(rows.values()), len(content) if header else 0


def _wrong_header(header: list[str]) -> str:
    lacking, extra = set(_HEADER) - set(header), set(header) - set(_HEADER)
    if 0 < len(lacking) + len(extra) <= 5:
        faults = [f"lacks {name!r}" for name in sorted(lacking)]
        faults += [f"has the unknown column {name!r}" for name in sorted(extra)]
        return f"this is not the header that `run` wrote: it {', and '.join(faults)}"
    return (
        f"this is not the header of a file of trials, which is {','.join(_HEADER)} "
        "(in UTF-8, with commas, and with nothing above it)"
    )


def _row(fields: list[str]) -> Row:
    if len(fields) != len(_HEADER):
        raise ValueError(f"there are {len(fields)} fields, not {len(_HEADER)}")
    if fields[-1] != FORMAT:
        raise ValueError(f"the format is {fields[-1]!r}, and this lipbook reads {FORMAT!r}")
    row = {}
    for (name, kind), field in zip(COLUMNS.items(), fields, strict=False):
        try:
            row[name] = kind(field or ("nan" if name.startswith("error") else ""))
        except ValueError:
            raise ValueError(f"{name} must be a plain {kind.__name__}, not {field!r}") from None
    for name in ("nominal_delta", "h", "resolution", "delta"):
        if name != "delta" or row["labeled"]:  # With no label, δₙ is infinite.
            as_positive(row[name], name)
    if row["status"] != ("disconnected" if math.isnan(row["error"]) else "ok"):
        raise ValueError(f"the status {row['status']!r} does not fit the error {row['error']}")
    return row
