"""A correction for classes that overlap.

With no gap to guide them, the scores follow every accident of the graph, and every label that lies
on the wrong side. A function with few coefficients averages those out. But it cannot follow classes
that wind round each other, so it counts only as far as the graph shows no gap.
"""

import numpy as np

from lipbook._checks import Floats, Indices, Mask

_CLEAR_GAP = 0.01  # At this leakage the trend has half its weight. Chosen on the tuning sets.


def add_trend(
    scores: Floats, coordinates: Floats, labeled: Indices, is_of_class: Mask, leakage: float
) -> Floats:
    """Return a weighted mean of the scores and their trend, in which the trend has at most half.

    The trend is a plane plus a cone about the origin of the coordinates. It is fitted to the scores
    by least squares, and then tilted towards each class's labels. If on average it would give some
    class's own labels to another, it is left out. The ``labeled`` vertices keep their scores, and
    ``is_of_class`` has a row for each of them and a column for each class.
    """
    terms = np.column_stack([coordinates, np.linalg.norm(coordinates, axis=1)])
    terms -= terms.mean(axis=0)
    slopes, *_ = np.linalg.lstsq(terms, scores)
    fitted = np.maximum(scores.mean(axis=0) + terms @ slopes, 0)

    class_mean = (is_of_class / is_of_class.sum(axis=0)).T  # It averages over each class's labels.
    centres = class_mean @ terms[labeled]
    tilt = _contrast(terms @ centres.T)
    if tilt.any():
        tilt *= _contrast(scores).std() / tilt.std()
    trend = fitted + tilt

    favoured = (class_mean @ trend[labeled]).argmax(axis=1)
    if not np.array_equal(favoured, np.arange(len(favoured))):
        return scores

    weight = 1 - _CLEAR_GAP / (_CLEAR_GAP + leakage)
    blend = (scores + weight * trend) / (1 + weight)
    blend[labeled] = scores[labeled]
    return np.maximum(blend, 0)


def _contrast(scores: Floats) -> Floats:
    """Return the scores without what is common to a class, or to a vertex."""
    centred = scores - scores.mean(axis=0)
    return centred - centred.mean(axis=1, keepdims=True)
