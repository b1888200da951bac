"""The length along columns and principal axes, in which the classifier chooses neighbours."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from lipbook.estimators import LipschitzClassifier
from lipbook.graphs.axes import Axes
from lipbook.graphs.features import search


def test_lengths_in_a_tilted_rectangle():
    """Its axes are (3, 4)/5 and (−4, 3)/5, and its half sides 10 and 5."""
    corners = np.array([[2, 11], [10, 5], [-2, -11], [-10, -5]]) + 100.0
    weight = (10 + 5) / (52**0.5 + 73**0.5)  # The deviations along the axes and the columns.
    steps = np.array([[3.0, 4], [-1, 0], [0, 0]])
    assert_allclose(Axes(corners).length(steps), [7 * weight + 5, weight + 7 / 5, 0])


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_the_nearest_are_measured_again_and_sorted(container):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1100, 40)) * np.linspace(1, 3, 40)
    variances, directions = np.linalg.eigh(np.cov(X.T, bias=True))
    turned = X @ directions[:, -32:]
    weight = np.sqrt(variances[-32:]).sum() / X.std(axis=0).sum()
    lengths = weight * cdist(X, X, "cityblock") + cdist(turned, turned, "cityblock")
    nearest = np.argsort(cdist(X, X), axis=1)[:, :5]

    rows = container(X)
    distances, found = search(rows, rows, 5, Axes(rows))
    assert_array_equal(np.sort(found), np.sort(nearest))
    assert_allclose(distances, np.take_along_axis(lengths, found, axis=1))
    assert (np.diff(distances) > 0).all()


@pytest.mark.parametrize("width", [5, 250])
def test_empty_columns_change_no_length(width):
    X = np.random.default_rng(0).normal(size=(300, width))
    padded = sparse.hstack([sparse.csr_array((300, 2000)), sparse.csr_array(X)], format="csr")
    assert_allclose(Axes(padded).length(padded), Axes(X).length(X))


def test_the_leading_axes_of_a_wide_table_are_found():
    X = 50 + np.random.default_rng(0).normal(size=(400, 300)) / np.arange(1, 301)
    _, directions = np.linalg.eigh(np.cov(X.T))
    cosines = directions[:, ::-1][:, :32].T @ Axes(X).directions
    assert_allclose(abs(cosines), np.eye(32), atol=1e-3)


def test_many_small_differences_outweigh_one_column_with_a_long_tail():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    telling = y[:, None] + 0.5 * rng.normal(size=(400, 6))
    X = np.column_stack([telling, rng.standard_t(2, size=(400, 6))])

    def share_of_stray_edges(**options):
        model = LipschitzClassifier(**options).fit(X, y)
        starts, ends = model.graph_[model.vertex_][:, model.vertex_].nonzero()
        return np.mean(y[starts] != y[ends])

    # The metric "l2" is the Euclidean one too, but is taken at its word.
    assert share_of_stray_edges() < 0.8 * share_of_stray_edges(metric="l2")


@pytest.mark.parametrize(
    "X",
    [
        np.eye(210),
        np.outer(np.arange(210.0), np.ones(210)),
        sparse.eye_array(2, 1100),
        sparse.csr_array(np.column_stack([np.ones(40), 1e-99 * np.eye(40, 1100)])),
    ],
    ids=["all axes alike", "one axis", "two rows", "lost in rounding"],
)
def test_clouds_without_clear_axes_are_classified(X):
    given = np.full(X.shape[0], -1)
    given[[0, -1]] = 0, 2
    model = LipschitzClassifier().fit(X, given)
    assert np.isfinite(model.label_distributions_).all()
    assert_array_equal(model.transduction_[[0, -1]], [0, 2])
