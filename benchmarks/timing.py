"""Measure one call, and print rows of a Markdown table."""

import math
import os
import re
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

STATUS = Path("/proc/self/status")
# On a busy machine, CPU_TIME=1 counts the time of this process on all cores together.
CLOCK = time.process_time if os.environ.get("CPU_TIME") else time.perf_counter


class Run(NamedTuple):
    result: Any
    seconds: float
    megabytes: float  # The growth of resident memory at its peak, in the first call. Linux only.


def measure(call: Callable[[], Any], budget: float = 1.0) -> Run:
    """Repeat a call for ``budget`` seconds, and report the median time."""
    before = _resident("VmRSS", reset=True)
    result, seconds = _timed(call)
    grown = _resident("VmHWM") - before
    times = [seconds]
    while sum(times) < budget:
        times.append(_timed(call)[1])
    return Run(result, median(times), grown)


def allocated(call: Callable[[], Any]) -> int:
    """Return the most bytes that Python and NumPy hold at once for a call. This has no noise."""
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def _timed(call: Callable[[], Any]) -> tuple[Any, float]:
    start = CLOCK()
    return call(), CLOCK() - start


def _resident(field: str, reset: bool = False) -> float:
    if not STATUS.exists():
        return math.nan
    if reset:
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)  # Else freed memory is reused, and does not show.
        STATUS.with_name("clear_refs").write_text("5")
    return int(re.findall(rf"{field}:\s*(\d+)", STATUS.read_text())[0]) / 1000


def row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))
