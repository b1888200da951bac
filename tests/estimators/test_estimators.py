import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_wine, make_blobs
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import lipbook as lb
from lipbook.estimators import LipschitzClassifier, LipschitzRegressor
from lipbook.estimators.decision import match_prior

KINDS = [LipschitzClassifier, LipschitzRegressor]
LINE = np.array([[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]])


def hide(y, count, seed=0):
    rng, given = np.random.default_rng(seed), np.full(len(y), -1)
    for c in np.unique(y):
        given[rng.choice(np.flatnonzero(y == c), count, replace=False)] = c
    return given


def blobs(centres, size=30):
    return make_blobs([size] * len(centres), centers=centres, cluster_std=0.3, random_state=0)


def expected_failures(estimator):
    # scikit-learn excuses its own semi-supervised classifiers from this, by their names.
    return {"check_classifiers_classes": "it names a class -1, which here means no label"}


@pytest.mark.filterwarnings("ignore:No edge joins")  # The checks' sparse matrices have empty rows.
@parametrize_with_checks(
    [kind(**options) for kind in KINDS for options in ({}, {"affinity": "precomputed"})],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("y", "low", "high"),
    [
        ([3, -1, -1, -1, -1, 7], 3, 7),
        ([3, np.nan, -1, None, np.nan, 1], 3, 1),
        (["b", -1, None, np.nan, -1, "a"], "b", "a"),
        ([True, None, None, None, None, False], True, False),
        (pd.Series(["b", None, None, None, None, "a"], dtype="category"), "b", "a"),
        (pd.Series(["b", None, None, None, None, "a"], dtype="string"), "b", "a"),
        (pd.Series([0, None, None, None, None, 1], dtype="Int64"), 0, 1),
        ([1, None, None, None, None, None], 1, 1),
        (np.ma.masked_equal([3, 9, 9, 9, 9, 7], 9), 3, 7),
        (np.ma.masked_equal([1, -1, -1, -1, -1, -1], -1), 1, 1),
        (np.ma.masked_equal([3, 0.5, 0.5, 0.5, 0.5, 7], 0.5), 3, 7),
        (np.ma.array(["b", "", "", "", "", "a"], mask=[0, 1, 1, 1, 1, 0]), "b", "a"),
        (list(np.ma.masked_equal([3, 9, 9, 9, 9, 7], 9)), 3, 7),
        (np.ma.masked_equal(np.uint8([0, 255, 255, 255, 255, 1]), 255), 0, 1),
        (np.ma.masked_equal(np.uint8([0, 9, 9, 9, 9, 255]), 9), 0, 255),
        (pd.Series([0, None, None, None, None, 255], dtype="UInt8"), 0, 255),
        (np.uint8([0, 0, 0, 254, 254, 254]), 0, 254),
        (np.uint16([0, 0, 0, 255, 255, 255]), 0, 255),
        (np.uint8([0, 0, 0, 255, 255, 255]).tolist(), 0, 255),
    ],
)
def test_ways_to_mark_unlabelled_rows(y, low, high):
    assert LipschitzClassifier().fit(LINE, y).transduction_.tolist() == [low] * 3 + [high] * 3


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([-1, -1, -1, 1, 1, 1], {}, r"only -1 and \+1"),
        ([-1, None, None, None, None, 1], {}, r"only -1 and \+1"),
        (np.array(["a", -1, -1, -1, -1, "b"]), {}, "text '-1'"),
        (np.array(["a", np.nan, "a", "b", "b", "b"]), {}, "text 'nan'"),
        (np.array([b"a", b"-1", b"a", b"b", b"b", b"b"]), {}, "text '-1'"),
        ([-1] * 6, {}, "no row has a label"),
        (np.ma.masked_all(6), {}, "no row has a label"),
        (["a", 2, None, None, None, None], {}, "mixes text and numbers"),
        ([0.5, 1, 1, 1, 1, 1], {}, "LipschitzRegressor"),
        ([0, 1], {}, "6 rows, but y has 2"),
        ([0, 0, 0, 1, 1, 1], {"class_prior": "equal"}, "class_prior"),
        ([0, 0, 0, 1, 1, 1], {"class_prior": {0: 1}}, "each class"),
        ([0, 0, 0, 1, 1, 1], {"n_neighbors": 0}, "n_neighbors"),
        ([0, 0, 0, 1, 1, 1], {"affinity": "rbf"}, "affinity"),
    ],
)
def test_traps_are_explained(y, options, message):
    with pytest.raises(ValueError, match=message):
        LipschitzClassifier(**options).fit(LINE, y)


def test_regression_on_a_line_is_linear_interpolation():
    x = np.sort(np.random.default_rng(0).random(200))
    x[100:] += 50  # A gap that no vertex's neighbours span.
    y = np.full(200, np.nan)
    y[[0, -1]] = -1, 3
    model = LipschitzRegressor().fit(x[:, None], y)
    assert_allclose(model.transduction_, np.interp(x, x[[0, -1]], [-1, 3]), atol=1e-9)
    assert_allclose(model.predict([[0.5]]), np.interp(0.5, x[[0, -1]], [-1, 3]), atol=1e-9)


def test_clusters_without_labels_follow_the_nearer_label():
    X, cluster = blobs([(0, 0), (10, 0), (20, 0), (60, 0), (70, 0), (500, 0)])
    given = np.where(np.isin(cluster, [0, 4]), hide(cluster, 1), -1)
    model = LipschitzClassifier().fit(X, given)
    assert csgraph.connected_components(model.graph_)[0] == 1
    assert_array_equal(model.transduction_, np.where(cluster < 3, 0, 4))


def test_hundreds_of_pieces_are_joined():
    rng = np.random.default_rng(0)
    X = np.repeat(rng.random((700, 2)), 9, axis=0) + 1e-9 * rng.random((6300, 2))
    y = np.full(len(X), np.nan)
    y[[0, -1]] = 0, 1
    model = LipschitzRegressor(3).fit(X, y)
    assert csgraph.connected_components(model.graph_)[0] == 1


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_repeats_outliers_order_and_units_change_nothing(unit):
    X, y = blobs([(0, 0), (3, 0), (0, 3)])
    given = hide(y, 1)
    order = np.random.default_rng(0).permutation(np.repeat(np.arange(len(X)), 12))
    messy = np.vstack([X[order], [[1e6, 0]]]) * unit
    once = np.where(pd.Series(order).duplicated(), -1, given[order])
    model = LipschitzClassifier().fit(messy, [*once, -1])
    assert_array_equal(model.transduction_, [*y[order], 1])


def test_the_order_and_signs_of_the_columns_change_nothing():
    X, y = blobs([(0, 0), (1, 0), (0, 1)])
    given = hide(y, 1)
    scores = LipschitzClassifier().fit(X, given).scores_
    assert_allclose(LipschitzClassifier().fit(-X[:, ::-1], given).scores_, scores, atol=1e-8)


def test_equal_rows_with_different_labels_keep_them():
    X = np.zeros((4, 2))
    assert LipschitzClassifier().fit(X, [0, 2, 2, -1]).transduction_.tolist() == [0, 2, 2, 2]
    assert LipschitzRegressor().fit(X, [1, 2, 6, None]).transduction_.tolist() == [1, 2, 6, 3]


def test_precomputed_graph_gives_the_solver_s_answer():
    X, y = blobs([(0, 0), (1, 0)])
    W, given = lb.knn_graph(X), hide(y, 2)
    model = LipschitzClassifier(affinity="precomputed", class_prior=None).fit(W, given)
    u = lb.solve(W, given >= 0, np.eye(2)[given[given >= 0]]).u
    assert_allclose(model.scores_, u)
    assert_allclose(model.predict_proba(W)[given < 0], u[given < 0], atol=1e-9)
    with pytest.raises(lb.DisconnectedError):
        model.fit(np.kron(np.eye(2), [[0, 1], [1, 0]]), [0, 2, -1, -1])


def test_pipeline_on_a_data_frame_predicts_new_rows():
    X, y = load_wine(return_X_y=True, as_frame=True)
    given = hide(y[::2].to_numpy(), 5)
    pipeline = make_pipeline(StandardScaler(), LipschitzClassifier()).fit(X[::2], given)
    assert_array_equal(pipeline.predict(X[::2]), pipeline[-1].transduction_)
    assert pipeline.score(X[::2], given) == 1
    assert pipeline.score(X[1::2], y[1::2]) > 0.85


def test_class_sizes_move_the_boundary():
    X, y = np.arange(100.0)[:, None], [0, *[-1] * 98, 1]
    sizes = [
        np.sum(LipschitzClassifier(class_prior=prior).fit(X, y).transduction_ == 0)
        for prior in ({0: 1, 1: 3}, "uniform", [3, 1])
    ]
    assert_allclose(sizes, [25, 50, 75], atol=3)


def accuracy(X, y, count, draws, **options):
    givens = [hide(y, count, seed) for seed in range(draws)]
    fits = [LipschitzClassifier(**options).fit(X, given) for given in givens]
    return np.mean([(f.transduction_ == y)[g < 0] for f, g in zip(fits, givens, strict=True)])


def test_digits_from_three_labels_a_class():
    assert accuracy(*load_digits(return_X_y=True), 3, 5) > 0.93


def test_unbalanced_classes_are_not_evened_out():
    X, y = load_digits(return_X_y=True)
    keep = (y < 3) | (np.random.default_rng(0).random(len(y)) < 0.12)
    plain, default, uniform = (
        accuracy(X[keep], y[keep], 3, 8, class_prior=prior) for prior in (None, "auto", "uniform")
    )
    assert uniform < plain - 0.02 < default


@pytest.mark.parametrize("blank", ["", " ", "None", "<NA>"])
def test_blanks_turned_into_text_do_not_become_a_class(blank):
    with pytest.raises(ValueError, match="missing label"):
        LipschitzClassifier().fit([[0], [1], [5]], np.array(["a", blank, "b"]))


def test_a_class_may_be_called_none():
    model = LipschitzClassifier().fit([[0], [1], [5]], ["None", None, "Mild"])
    assert model.transduction_.tolist() == ["None", "None", "Mild"]


@pytest.mark.parametrize("container", [np.asarray, list, pd.Series, np.ma.array, pd.Categorical])
@pytest.mark.parametrize("unsigned", [np.uint8, np.uint16, np.uint32, np.uint64])
def test_minus_one_in_an_unsigned_type_is_not_taken_for_a_class(unsigned, container):
    signed = np.array([0, -1, -1, -1, -1, 1])
    y = container(signed.astype(unsigned))
    message = f"{np.iinfo(unsigned).max}, which is what -1 becomes"
    with pytest.raises(ValueError, match=message):
        LipschitzClassifier().fit(LINE, y)
    with pytest.raises(ValueError, match=message):
        LipschitzClassifier().fit(LINE, signed).score(LINE, y)


def test_a_fitted_class_255_is_scored_as_one():
    model = LipschitzClassifier().fit(LINE, [0, -1, -1, -1, -1, 255])
    assert model.score(LINE, np.uint8([0, 0, 255, 255, 255, 255])) == pytest.approx(5 / 6)


def test_masked_targets_are_neither_fitted_nor_scored():
    X = [[0], [1], [3], [4]]
    y = np.ma.masked_equal([10, -9999, -9999, 18], -9999)
    model = LipschitzRegressor().fit(X, y)
    assert_allclose(model.transduction_, [10, 12, 16, 18])
    assert model.score(X, y) == 1
    classes = np.ma.array([0, 2, 2, 0, 0, 2], mask=[0, 1, 1, 1, 1, 0])
    assert LipschitzClassifier().fit(LINE, classes).score(LINE, classes) == 1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("affinity", "X"), [("knn", LINE), ("precomputed", np.ones((6, 6)))])
def test_masked_features_and_weights_are_refused(kind, affinity, X):
    y = [0, 0, 0, 1, 1, 1]
    masked = np.ma.array(X)
    masked[2, 0] = np.ma.masked
    model = kind(affinity=affinity).fit(np.ma.array(X), y)
    with pytest.raises(ValueError, match="X has masked entries"):
        model.predict(masked)
    with pytest.raises(ValueError, match="sample_weight has masked entries"):
        model.score(X, y, sample_weight=masked[:, 0])
    with pytest.raises(ValueError, match="X has masked entries"):
        model.fit(masked, y)


def test_scores_weigh_the_labelled_rows():
    model = LipschitzClassifier().fit(LINE, [0, -1, -1, -1, -1, 1])
    y = [0, 1, -1, -1, -1, 1]
    assert model.score(LINE, y, sample_weight=[1, 6, 9, 9, np.nan, 3]) == pytest.approx(0.4)
    with pytest.raises(ValueError, match="one for each row"):
        model.score(LINE, y, sample_weight=[1, 1])


@pytest.mark.parametrize(("prior", "sizes"), [("uniform", [1, 1]), ([3, 1], [3, 1])])
def test_class_sizes_count_rows(prior, sizes):
    places = np.arange(100.0)
    X = np.repeat(places, np.where(places < 50, 4, 1))[:, None]
    model = LipschitzClassifier(class_prior=prior).fit(X, [0, *[-1] * (len(X) - 2), 1])
    row_by_row = model.scores_ * match_prior(model.scores_, np.array(sizes))
    assert_array_equal(model.transduction_, row_by_row.argmax(axis=1))


def test_the_true_sizes_keep_a_minority_whose_rows_are_all_distinct():
    X = np.concatenate([np.repeat(np.arange(6.0), 150), np.linspace(9, 15, 100)])[:, None]
    model = LipschitzClassifier(class_prior=[9, 1]).fit(X, [0, *[-1] * 998, 1])
    assert np.mean(model.transduction_[900:] == 1) > 0.9
    assert np.mean(model.transduction_[:900] == 0) > 0.9


def test_a_class_that_would_be_only_its_label_is_enlarged():
    """One class is a thin cloud round a dense one, so its label is far from everything."""
    X = np.random.default_rng(0).normal(size=(600, 20))
    y = np.arange(600) % 2
    X[y == 1] *= 2
    assert accuracy(X, y, 1, 8, class_prior=None) < 0.6 < 0.75 < accuracy(X, y, 1, 8)


def test_in_many_dimensions_no_row_becomes_a_hub():
    X = np.random.default_rng(0).normal(size=(500, 100))
    given = [0, *[-1] * 499]
    plain = LipschitzClassifier(affinity="knn").fit(X, given).graph_
    default = LipschitzClassifier().fit(X, given).graph_
    assert np.diff(default.indptr).min() >= 10
    assert np.diff(default.indptr).max() < np.diff(plain.indptr).max() / 2


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("kind", "y", "expected"),
    [
        (LipschitzClassifier, [3, None, 7], [3, -1, 7]),
        (LipschitzClassifier, ["a", None, "b"], ["a", None, "b"]),
        (LipschitzClassifier, [False, None, True], [False, None, True]),
        (LipschitzRegressor, [0, None, 8], [2, np.nan, 8]),
    ],
)
def test_a_row_without_edges_gets_no_label_and_the_others_do(kind, y, expected, container):
    model = kind(affinity="precomputed").fit(np.eye(3, k=1) + np.eye(3, k=-1), y)
    links = container([[3.0, 0, 1], [0, 0, 0], [0, 0, 2]])
    with pytest.warns(UserWarning, match="1 of the 3 new rows.*row 1"):
        np.testing.assert_equal(model.predict(links).tolist(), expected)
    with pytest.warns(UserWarning, match="1 of the 1 new rows"):
        np.testing.assert_equal(model.predict(links[[1]]).tolist(), expected[1:2])


@pytest.mark.filterwarnings("ignore:No edge joins")
def test_a_row_without_edges_has_even_odds_and_earns_no_credit():
    path = np.eye(3, k=1) + np.eye(3, k=-1)
    links = sparse.csr_array(([1.0, 0.0], ([0, 1], [0, 0])), shape=(2, 3))
    classifier = LipschitzClassifier(affinity="precomputed").fit(path, [0, -1, 2])
    assert_allclose(classifier.predict_proba(links), [[1, 0], [0.5, 0.5]], atol=1e-12)
    assert classifier.score(links, [0, 0]) == 0.5
    regressor = LipschitzRegressor(affinity="precomputed").fit(path, [0, None, 8])
    assert regressor.score(links, [0, 8]) == pytest.approx(1 - 4**2 / (4**2 + 4**2))
    assert links.nnz == 2  # The caller's stored zero is still there.


def test_the_graph_has_the_documented_weights():
    X, cluster = blobs([(0, 0), (9, 0)])
    distance = cdist(X, X)
    radius = np.sort(distance, axis=1)[:, 7]
    joined = (distance > 0) & (distance <= np.maximum.outer(radius, radius))
    across = cluster[:, None] != cluster
    joined |= distance == distance[across].min()
    t = distance[joined] / np.sqrt(np.outer(radius, radius))[joined]
    expected = np.zeros(distance.shape)
    expected[joined] = np.where(t**2 < 3, np.exp(-8 * t**2), np.exp(-24) * 3**0.5 / t)

    model = LipschitzClassifier(7, affinity="knn").fit(X, hide(cluster, 1))
    W = model.graph_[model.vertex_][:, model.vertex_]
    assert_allclose(W.toarray(), expected, rtol=1e-12)
    assert_array_equal(model.vertex_, np.unique(X, axis=0, return_inverse=True)[1].ravel())


@pytest.mark.parametrize("kind", KINDS)
def test_a_fitted_estimator_survives_pickling(kind, capsys):
    X, y = blobs([(0, 0), (3, 0)])
    model = kind(verbose=True).fit(np.vstack([X, X]), [*y, *y])
    assert "120/120" in capsys.readouterr().err
    copy = pickle.loads(pickle.dumps(model))
    assert_array_equal(copy.predict(X + 0.1), model.predict(X + 0.1))
