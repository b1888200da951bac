"""The stack of tasks, which stands in for recursion.

A task is a slope and a *record* of a piece: its vertices, and for each of them the end of its kept
edges and its two ceilings. Later tasks overwrite those in the workspace, and the record brings them
back. Records form a second stack, and tasks on the same piece share one.
"""

from typing import NamedTuple

import numpy as np

from lipbook._checks import Floats, Indices
from lipbook._compiled import inlined, pasted, record_type
from lipbook.solver.workspace import Workspace

# Where a task's slope comes from.
GUESS = 0  # Perhaps no path has this slope.
ATTAINED = 1  # Some path in the piece is known to be at least this steep.
REVISIT = 2  # The piece was cut out with this slope, and steeper paths have been fixed since.

_TASKS_PER_PIECE = 5  # At most: one of each kind, and the further guesses of `tuning.py`.
_LINES_PER_VERTEX = 4  # This is enough as a rule. If not, the stack is doubled.

# A task's record is made of the lines from `first` up to `last`.
_TASK = record_type(alpha=np.float64, kind=np.int64, first=np.int64, last=np.int64)
_LINE = record_type(
    vertex=np.uint32,
    end=np.uint64,
    ceiling=np.float64,
    mirrored_ceiling=np.float64,
)


class Stack(NamedTuple):
    """The tasks that wait, and their records."""

    size: Indices  # One number: how many tasks wait.
    task: np.ndarray
    line: np.ndarray


def new_stack(work: Workspace, values: Floats, slopes: Floats) -> Stack:
    """Return a stack with a task on all free vertices for each slope, the last one on top."""
    free = np.flatnonzero(~work.is_listed)
    stack = _empty_stack(_TASKS_PER_PIECE * (len(free) + 10), _LINES_PER_VERTEX * len(free))
    lines = stack.line[: len(free)]
    lines["vertex"][:] = free
    lines["end"][:] = work.rows.end[free]
    lines["ceiling"][:] = values.max()
    lines["mirrored_ceiling"][:] = -values.min()
    tasks = stack.task[: len(slopes)]
    tasks["alpha"][:] = slopes
    tasks["kind"][:] = GUESS
    tasks["first"][:] = 0
    tasks["last"][:] = len(free)
    stack.size[0] = len(slopes)
    return stack


def doubled(stack: Stack) -> Stack:
    """Return a copy of the stack with twice the room."""
    larger = _empty_stack(2 * len(stack.task), 2 * len(stack.line))
    count = stack.size[0]
    lines = stack.task[count - 1].last
    larger.size[0] = count
    larger.task[:count] = stack.task[:count]
    larger.line[:lines] = stack.line[:lines]
    return larger


def _empty_stack(tasks: int, lines: int) -> Stack:
    return Stack(
        size=np.zeros(1, dtype=np.int64),
        task=np.empty(tasks, dtype=_TASK),
        line=np.empty(lines, dtype=_LINE),
    )


@inlined
def has_room(stack: Stack) -> bool:
    """Tell whether the pieces of the top task would fit, even if each were a single vertex."""
    top = stack.task[stack.size[0] - 1]
    size = top.last - top.first
    records_fit = top.last + size <= len(stack.line)
    tasks_fit = stack.size[0] + _TASKS_PER_PIECE * size <= len(stack.task)
    return records_fit and tasks_fit


@pasted
def record(stack: Stack, work: Workspace, piece: Indices) -> tuple[int, int]:
    """Write a record of a piece above those in use, and return the range of its lines.

    If x gets a slope above α, its down arrows will lead to some z that is fixed now, with
    v(x) ≥ v(z) + α d(z, x) ≥ upper(x). Its up arrows give v(x) ≤ lower(x) in the same way. So each
    envelope lowers the ceiling of the other.
    """
    count = stack.size[0]
    first = stack.task[count - 1].last if count > 0 else 0
    last = first
    for x in piece:
        line = stack.line[last]
        line.vertex = x
        line.end = work.rows.end[x]
        line.ceiling = min(work.upper.ceiling[x], -work.mirrored.height[x])
        line.mirrored_ceiling = min(work.mirrored.ceiling[x], -work.upper.height[x])
        last += 1
    return first, last


@pasted
def restore(stack: Stack, work: Workspace, first: int, last: int) -> tuple[int, np.int64]:
    """Bring back a record, and list its free vertices as the members.

    Return how many there are, and how many edges they keep.
    """
    size = 0
    edges = np.int64(0)
    for place in range(first, last):
        line = stack.line[place]
        x = line.vertex
        if not work.is_listed[x]:  # Between two tasks, only fixed vertices are.
            work.rows.end[x] = line.end
            work.upper.ceiling[x] = line.ceiling
            work.mirrored.ceiling[x] = line.mirrored_ceiling
            work.members[size] = x
            size += 1
            edges += np.int64(line.end - work.rows.start[x])
    return size, edges


@inlined
def push_task(stack: Stack, lines: tuple[int, int], alpha: float, kind: int) -> None:
    """Put a task on the stack. ``lines`` is what `record` returned."""
    task = stack.task[stack.size[0]]
    task.first, task.last = lines
    task.alpha = alpha
    task.kind = kind
    stack.size[0] += 1
