"""Spreading work over the cores, so that Ctrl-C still stops it.

Compiled loops release Python's global lock, so ordinary threads run them side by side. Numba's own
``prange`` is avoided, because a forked child dies once it has been used. Compiled code cannot see
Ctrl-C, so each call must be short, or watch a flag.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Self

import numpy as np

from lipbook._checks import Indices, Mask
from lipbook._machine import cores

_SMALLEST_BLOCK = 250_000  # Scanning fewer entries of a graph is quicker than starting a thread.
_LARGEST_BLOCK = 25_000_000  # Scanning more would keep Ctrl-C waiting.
_QUICK = 25_000  # Any job on fewer entries is over before a thread would pay.
_BRIEF = 100_000  # A library sorts or scans fewer numbers within a tenth of a second.
_BLOCKS_PER_CORE = 4  # With several, no core idles for long while another finishes its last.
_POLL = 0.2  # Seconds. On Windows, only a wait with a time limit sees Ctrl-C.


def in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], stop: Mask | None = None
) -> list[Result]:
    """Return ``[function(item) for item in items]``, computed on all cores.

    An error or Ctrl-C drops the calls that have not begun, and sets ``stop[0]`` for the others.
    """
    items = list(items)
    if stop is None and (len(items) < 2 or cores() < 2):
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(cores() if len(items) > 1 else 1)
    try:
        calls = [pool.submit(function, item) for item in items]
        waiting = set(calls)
        while waiting:
            done, waiting = wait(waiting, timeout=_POLL, return_when=FIRST_EXCEPTION)
            for call in done:
                call.result()  # This raises the call's error, if it had one.
    except BaseException:
        if stop is not None:
            stop[0] = True
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    pool.shutdown()
    return [call.result() for call in calls]


def in_stoppable_threads[Item, Result](
    function: Callable[[Item, Mask], Result], items: Iterable[Item], entries: float
) -> list[Result]:
    """Return ``[function(item, stop) for item in items]``, for calls that may each take long.

    They run in other threads, so that this one sees Ctrl-C, and each must give up once ``stop[0]``
    is set. ``entries`` is the size of the whole job, in entries of a graph.
    """
    stop = np.zeros(1, dtype=bool)
    if entries < _QUICK:
        return [function(item, stop) for item in items]
    return in_threads(lambda item: function(item, stop), items, stop)


class Team:
    """This thread and some helpers, for a job that shares out hundreds of short steps.

    `in_threads` would start new threads for each step, which takes longer than many of them.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._helpers = ThreadPoolExecutor(max(size - 1, 1))  # It starts threads only at need.

    def share(self, calls: list[Callable[[], object]]) -> None:
        """Make all the calls. Whoever is free takes the next one."""
        waiting = iter(calls)

        def take_part() -> None:
            for call in waiting:
                call()

        helpers = min(self.size, len(calls)) - 1
        parts = [self._helpers.submit(take_part) for _ in range(helpers)]
        take_part()
        for part in parts:
            if not part.cancel():  # On a busy machine, a helper may not even have woken.
                part.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._helpers.shutdown()


def interruptibly[Result](call: Callable[[], Result], size: int) -> Result:
    """Return the result of a call into NumPy or SciPy that works on ``size`` numbers.

    Such a call watches no flag. So a long one runs in another thread, and Ctrl-C abandons it.
    """
    if size < _BRIEF:
        return call()
    [result] = in_threads(lambda _: call(), [None], stop=np.zeros(1, dtype=bool))
    return result


def row_blocks(indptr: Indices, per_core: int = _BLOCKS_PER_CORE) -> list[tuple[int, int]]:
    """Cut the rows of a CSR array into blocks of equal work. Return each as (first, last + 1)."""
    rows = len(indptr) - 1
    entries = int(indptr[-1])
    if entries <= 2 * _SMALLEST_BLOCK:
        return [(0, rows)]
    size = 1 + entries // (per_core * cores())
    size = min(max(size, _SMALLEST_BLOCK), _LARGEST_BLOCK)
    cuts = np.searchsorted(indptr, np.arange(size, entries, size, dtype=indptr.dtype))
    return list(pairwise(sorted({0, *cuts.tolist(), rows})))
