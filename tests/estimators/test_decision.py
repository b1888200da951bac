"""From scores to classes: the factors, and the trend."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_blobs, make_moons

from lipbook.estimators import LipschitzClassifier
from lipbook.estimators.decision import choose_factors
from lipbook.estimators.trend import add_trend
from lipbook.solver import solve

# On a path, the powers 0, ¼, ½, ¾ and 1 cut these scores after the vertices 2, 3, 4, 5 and 6.
FIRST = np.array([0.9, 0.9, 0.9, 0.45, 0.32, 0.23, 0.17] + [0.01] * 13)
SCORES = np.column_stack([FIRST, 1 - FIRST])
COPIES = np.arange(21, 41)
MASSES = np.repeat(SCORES, COPIES, axis=0).mean(axis=0)


def path(vertices, gap=None):
    weights = np.ones(vertices - 1)
    if gap is not None:
        weights[gap] = 0.01
    return sparse.diags_array([weights, weights], offsets=[1, -1]).tocsr()


@pytest.mark.parametrize("labels", [2, 20])
@pytest.mark.parametrize(("gap", "power"), [(2, 0), (3, 0.25), (4, 0.5), (5, 0.75), (6, 1)])
def test_a_class_is_enlarged_as_far_as_a_gap_and_not_across_it(gap, power, labels):
    assert_allclose(choose_factors(path(20, gap), SCORES, COPIES, labels), MASSES**-power)


@pytest.mark.parametrize(("labels", "power"), [(2, 1), (20, 0)])
def test_between_two_gaps_few_labels_correct_and_many_do_not(labels, power):
    W = path(20, gap=[2, 6])
    W[6, 7] = W[7, 6] = 0.017  # Now both cuts leak about equally, for their sizes.
    assert_allclose(choose_factors(W, SCORES, COPIES, labels), MASSES**-power)


@pytest.mark.parametrize(("leakage", "share"), [(0, 0), (0.01, 1 / 3), (np.inf, 1 / 2)])
def test_the_trend_is_a_fitted_plane_and_cone_tilted_towards_the_labels(leakage, share):
    x = np.arange(-4.0, 5)
    smooth = 0.45 + 0.05 * x + 0.02 * abs(x)
    ripple = 0.01 * np.array([1, -2, 1, 0, 0, 0, -1, 2, -1])  # Orthogonal to 1, x and |x|.
    first = smooth + ripple
    tilt = x * first.std() / x.std()  # The labels lie at x = 4 and x = −4.
    scores = np.column_stack([first, 1 - first])
    blend = add_trend(scores, x[:, None], [8, 0], np.eye(2, dtype=bool), leakage)
    expected = (1 - share) * first + share * (smooth + tilt)
    assert_allclose(blend[1:-1, 0], expected[1:-1])
    assert_array_equal(blend[[0, 8]], scores[[0, 8]])


@pytest.mark.parametrize(
    ("X", "y"),
    [
        make_blobs([450, 30, 15], centers=[(0, 0), (9, 0), (0, 9)], random_state=0),
        make_moons((450, 50), noise=0.05, random_state=0),
    ],
    ids=["blobs", "moons"],
)
def test_the_trend_never_spoils_classes_that_lie_apart(X, y):
    _, firsts = np.unique(y, return_index=True)
    given = np.full(len(y), -1)
    given[firsts] = y[firsts]
    assert_array_equal(LipschitzClassifier().fit(X, given).transduction_, y)


def test_the_trend_does_not_carry_a_class_past_the_other_s_label():
    given = np.full(40, -1)
    given[[0, 5]] = 0, 1
    found = LipschitzClassifier().fit(np.arange(40.0)[:, None], given).transduction_
    assert (found[5:] == 1).all()


def overlapping(seed):
    y = np.arange(400) % 2
    X = np.random.default_rng(seed).normal(size=(400, 30)) + 0.55 * y[:, None]
    given = np.where(np.arange(400) < 10, y, -1)
    return X, y, LipschitzClassifier().fit(X, given)


def test_new_rows_follow_the_trend_too():
    X, _, model = overlapping(0)
    assert_array_equal(model.predict(X), model.transduction_)
    assert_allclose(model.predict_proba(X)[10:], model.label_distributions_[10:])


def test_on_average_the_trend_mends_mistakes_where_classes_overlap(monkeypatch):
    def mistakes():
        return sum(np.sum(model.transduction_ != y) for _, y, model in map(overlapping, range(8)))

    with_trend = mistakes()
    monkeypatch.setattr("lipbook.estimators.models.add_trend", lambda scores, *rest: scores)
    assert with_trend < 0.9 * mistakes()


def test_the_scores_stay_the_solutions_of_the_equation():
    _, y, model = overlapping(0)
    u = solve(model.graph_, model.vertex_[:10], np.eye(2)[y[:10]]).u
    assert_allclose(model.scores_, u[model.vertex_], atol=1e-12)
