"""Which slopes to try. The choice affects only the speed, except that the steepest task on a
piece must have the slope of some walk in it, so that it gets something done.

The numbers were found by timing the problems in ``benchmarks``, and small changes matter little.
Tasks are taken from the top of the stack, so each function here pushes its gentlest slope first.
"""

import math

import numpy as np

from lipbook._checks import Floats, Indices
from lipbook._compiled import inlined, pasted
from lipbook.solver.envelopes import TIE, gap
from lipbook.solver.rows import Numbering
from lipbook.solver.tasks import ATTAINED, GUESS, Stack, push_task
from lipbook.solver.workspace import Envelope

# Medians are taken from a sample of at most this size. A larger one chooses no better.
SAMPLE_SIZE = 33

# The working copy's search finds a path to each label from an earlier one. The first slopes lie a
# little below that of one such path. Most of the graph is gentler, so the first pieces are small,
# and the next are cut by paths already fixed. Among many labels the very steepest paths are freaks.
# So each guess is a pair: the share of the paths to pass over, and the share of the next's slope.
_FIRST_GUESSES = ((0.3, 0.75), (0.03, 0.9))
# At slope 0 all paths tie, so the envelopes' paths are arbitrary and say nothing about slopes. One
# task before it has the slope that climbs this much on a typical edge, and does most of its work.
_GENTLE_RISE = 1e-9

# A piece so small holds few paths, and so does one whose sampled slopes agree so closely. Halving
# it would not pay, so we go straight for the steepest slope in the sample.
_SMALL_PIECE = 8
_SAME_SLOPE = 1 + 1e-6

# Envelopes for a slope far below that of the piece's paths miss the steepest ones. Then we aim at
# this quantile of the sample, not at its median, and take shorter steps back down.
_HIGH_QUANTILE = 0.85
_SHORT_STEP = 0.4

# Fixing the steepest paths makes the other paths gentler than the sample said, and many vertices
# remain. So we return to α in stages, at these numbers of steps below the aim.
_STAGES = (9, 4, 1)
# A stage within this many steps of α would only repeat the work of the task at α.
_LEAST_STEPS = 0.5

# A piece has *stalled* if it comes back with more than this share of its vertices. Its sample then
# misleads, as on a ladder, where every vertex lies on a walk over the one steepest rung.
STALLED_SHARE = 0.75
# In place of the stages we then halve the range of slopes, on a logarithmic scale. That bounds the
# depth of the recursion, whatever the samples say. If α is 0, the range starts at this share of its
# top.
_WIDEST_RANGE = 1e-12


def first_slopes(weights: Floats, numbering: Numbering, labeled: Indices, v: Floats) -> Floats:
    """Return the slopes for the tasks on the whole graph. The labels have their new numbers."""
    # A task that divides fixes nothing outside its pieces. So one task at 0 fixes all that has any
    # slope, and a second fixes the rest, which is flat.
    slopes = np.zeros(3 + len(_FIRST_GUESSES))
    count = 2
    if len(weights) > 0:
        sample = weights[:: 1 + len(weights) // SAMPLE_SIZE]
        slopes[count] = _GENTLE_RISE * _steepest_first(sample)[len(sample) // 2]
        count += 1
    rises = np.abs(v[labeled] - v[numbering.origin[labeled]])
    known = rises / numbering.reach[labeled]
    known = _steepest_first(known[known > 0])
    for passed_over, share in _FIRST_GUESSES:
        slope = share * known[int(passed_over * len(known))] if len(known) > 0 else 0.0
        if slope > slopes[count - 1]:
            slopes[count] = slope
            count += 1
    return slopes[:count]


def _steepest_first(numbers: Floats) -> Floats:
    return numbers[np.argsort(-numbers)]


@inlined
def middle_value(upper: Envelope, mirrored: Envelope, members: Indices) -> float:
    """Return a value that about half of the members will stay below: the searches meet there."""
    total = 0.0
    count = 0
    for k in range(0, len(members), 1 + len(members) // SAMPLE_SIZE):
        floor = -mirrored.ceiling[members[k]]
        total += (floor + upper.ceiling[members[k]]) / 2
        count += 1
    return total / count


@inlined
def sample_excesses(
    upper: Envelope, mirrored: Envelope, piece: Indices, root: int, sample: Floats
) -> int:
    """List in ``sample``, in order, the excesses of some vertices of a piece. Return how many."""
    count = _insert(sample, 0, _excess(upper, mirrored, root))  # This one is sure to be steeper.
    stride = 1 + len(piece) // (SAMPLE_SIZE - 1)
    for k in range(stride // 2, len(piece), stride):
        if piece[k] != root and gap(upper, mirrored, piece[k]) > TIE:
            count = _insert(sample, count, _excess(upper, mirrored, piece[k]))
    return count


@pasted
def _excess(upper: Envelope, mirrored: Envelope, x: int) -> float:
    """Return by how much the walk through x, from parent to parent, is steeper than α."""
    return gap(upper, mirrored, x) / (upper.path[x].distance + mirrored.path[x].distance)


@inlined
def push_steeper_tasks(
    stack: Stack, lines: tuple[int, int], alpha: float, excesses: Floats, stalled: bool
) -> None:
    """Push tasks on a piece with slopes above α, chosen from its sample of excesses.

    ``aim`` is the excess of the steepest task, and the stages lie some ``spacing`` below it.
    """
    first, last = lines
    median = excesses[len(excesses) // 2]
    most = excesses[-1]
    if last - first <= _SMALL_PIECE or most < median * _SAME_SLOPE:
        aim = most
        spacing = 0.0
    elif median > alpha:  # The median slope is more than twice α.
        aim = excesses[int(_HIGH_QUANTILE * len(excesses))]
        spacing = _SHORT_STEP * (most - median)
    else:
        aim = median
        spacing = most - median

    if stalled and last - first > _SMALL_PIECE:
        steepest = alpha + aim
        gentlest = max(alpha, _WIDEST_RANGE * steepest)
        push_task(stack, lines, math.sqrt(gentlest) * math.sqrt(steepest), GUESS)
    elif spacing > 0:
        for steps in _STAGES:
            stage = alpha + aim - steps * spacing
            if stage > alpha + _LEAST_STEPS * spacing:
                push_task(stack, lines, stage, GUESS)
    push_task(stack, lines, alpha + aim, ATTAINED)


@inlined
def _insert(sample: Floats, count: int, value: float) -> int:
    """Add a value to the first ``count`` entries, keeping them in order. Return their number."""
    place = count
    while place > 0 and sample[place - 1] > value:
        sample[place] = sample[place - 1]
        place -= 1
    sample[place] = value
    return count + 1
