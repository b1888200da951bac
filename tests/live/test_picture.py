"""A live picture's answers, against the package's public functions and SciPy."""

import pickle

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

import lipbook as lb
from lipbook.live.clouds import DOMAINS, cloud_of, stops
from lipbook.live.still import still_of

LABELS = [(-0.8, -0.2, 0), (0.8, 0, 1), (0, 0.8, 0.3)]


def answered(domain="hole", **settings):
    picture = lb.LivePicture(domain, **{"labels": LABELS, **settings})
    return picture, picture.answer(picture.scene)


@pytest.mark.parametrize("kernel", ["constant", "gaussian", "singular"])
def test_the_attributes_are_a_problem_and_its_solution(kernel):
    picture, _ = answered(kernel=kernel, n=800, h=0.22)
    points = lb.domains.HoledBox().sample(800, rng=0)
    labeled = lb.nearest_vertex(points, np.array(LABELS)[:, :2])
    solution = lb.solve(lb.geometric_graph(points, 0.22, kernel), labeled, [0, 1, 0.3])
    assert np.array_equal(picture.points, points)
    assert np.array_equal(picture.labeled, labeled)
    assert picture.u == pytest.approx(solution.u, abs=1e-13)
    assert 0 < picture.error_bound < 1e-9


def test_only_the_pieces_without_a_label_have_no_value():
    picture, answer = answered(n=1000, h=0.08)
    count, piece = connected_components(picture.W)
    reached = np.isin(piece, piece[picture.labeled])
    assert 0 < reached.sum() < 1000
    assert np.array_equal(np.isfinite(picture.u), reached)
    assert len(set(zip(piece, answer.piece, strict=True))) == count == answer.piece.max() + 1
    places = np.searchsorted(np.flatnonzero(reached), picture.labeled)
    solution = lb.solve(picture.W[reached][:, reached], places, [0, 1, 0.3])
    assert picture.u[reached] == pytest.approx(solution.u, abs=1e-13)


def test_labels_at_one_place_take_different_vertices():
    picture, _ = answered(labels=[(0.7, 0.7, 0), (0.7, 0.7, 1)])
    _, nearest = KDTree(picture.points).query((0.7, 0.7), k=2)
    assert picture.labeled.tolist() == nearest.tolist()
    assert picture.u[nearest].tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(5))
def test_the_paths_are_the_steepest(seed):
    rng = np.random.default_rng(seed)
    labels = rng.uniform([-1, -1, 0], 1, size=(4, 3))
    picture, answer = answered(labels=labels, probe=rng.uniform(-1, 1, 2), h=0.2, show="path")
    problem = picture.W, picture.u, picture.labeled
    assert answer.steepest.tolist() == lb.steepest_path(*problem).tolist()
    assert answer.path.tolist() == lb.steepest_path(*problem, through=answer.centre).tolist()
    assert answer.steepest_slope == pytest.approx(lb.lipschitz_constant(picture.W, picture.u))


def test_no_path_goes_through_a_piece_without_a_label():
    picture, _ = answered(n=1000, h=0.08)
    stranded = picture.points[np.isnan(picture.u)][0]
    _, answer = answered(n=1000, h=0.08, probe=stranded, show="path")
    assert len(answer.path) == 0
    assert np.isfinite(answer.u[answer.steepest]).all()


def test_a_constant_solution_has_no_slope():
    _, answer = answered(labels=[(0.7, 0.7, 1), (-0.7, 0.7, 1)], show="path")
    assert answer.steepest_slope == 0
    assert np.isin(answer.path[[0, -1]], answer.labeled).all()


@pytest.mark.parametrize(
    ("settings", "where"),
    [
        ({}, "rim"),
        ({"probe": (0.75, 0), "slope": 0.1}, "labeled"),
        ({"apex": (0.1, -0.7), "slope": 3}, "tip"),
    ],
)
def test_the_cone_lands_on_the_rim_unless_the_ball_holds_a_label_or_the_apex(settings, where):
    picture, answer = answered(**{"show": "cone", "probe": (0.1, -0.7), "eps": 0.3, **settings})
    inside = lb.graph_distance(picture.W, answer.centre) <= 0.3
    assert answer.ball.tolist() == np.flatnonzero(inside).tolist()
    assert answer.rim.tolist() == lb.boundary(picture.W, inside).tolist()
    assert picture.u[answer.extremes].tolist() == [picture.u[inside].min(), picture.u[inside].max()]
    height = picture.u - picture.scene.slope * lb.graph_distance(picture.W, answer.tip)
    assert height[answer.contact] == pytest.approx(height[lb.closure(picture.W, inside)].max())
    assert np.isin(answer.contact, getattr(answer, where)).all()


@pytest.mark.parametrize("domain", ["square", "hole", "wall"])
def test_the_scales_are_those_of_the_theory(domain):
    picture, answer = answered(domain, n=500, h=0.3, eps=1.5, kernel="gaussian")
    delta = DOMAINS[domain].resolution(picture.points)
    assert answer.gap[2] == pytest.approx(delta, rel=1e-3)
    report = lb.theory.assumption_4(delta, 0.3, 1.5, "gaussian", DOMAINS[domain])
    sides = [(claim.left, claim.right, bool(claim)) for claim in report.values()]
    assert answer.conditions == pytest.approx(np.ravel(sides), rel=1e-3)
    bound = lb.theory.rate_bound(delta, 0.3, 1.5, DOMAINS[domain])
    terms = bound.sampling, bound.stencil, bound.boundary, bound.total
    assert answer.terms == pytest.approx(terms, rel=1e-3)


@pytest.mark.parametrize("n", [20, 300, 5000])
def test_an_even_cloud_has_no_gap_much_wider_than_its_closest_pair(n):
    cloud = cloud_of(DOMAINS["star"], "even")
    distances, _ = KDTree(cloud.points[:n]).query(cloud.points[:n], k=2)
    assert cloud.gap(n)[2] < 1.5 * distances[:, 1].min()


def test_stops_are_round_and_close():
    lengths = stops(0.01, 2)
    assert {0.01, 0.07, 0.125, 0.15, 1, 2} <= set(lengths)
    assert (
        1 < np.exp(np.diff(np.log(lengths))).min() < np.exp(np.diff(np.log(lengths))).max() < 1.06
    )


@pytest.mark.parametrize("show", ["solution", "path", "ball", "cone", "scales"])
@pytest.mark.parametrize("settings", [{"labels": []}, {"labels": [(0, 0.7, 0.5)]}, {"h": 0.01}])
def test_a_scene_without_labels_slopes_or_edges_has_a_still(show, settings):
    picture, _ = answered(show=show, **{"n": 100, "h": 0.5, **settings})
    assert min(still_of(picture).size()) > 300


def test_settings_and_pickles_give_the_same_scene_in_a_domain_of_any_size():
    triangle = lb.domains.Polygon([(1000, 0), (4000, 0), (1000, 2000)])
    picture = lb.LivePicture(triangle, labels=[(1200, 200, -5), (3000, 300, 5)], limits=(-5, 5))
    picture.update(n=1200)
    assert np.isfinite(picture.u).mean() > 0.99
    for copy in lb.LivePicture(**picture.settings), pickle.loads(pickle.dumps(picture)):
        assert np.array_equal(copy.u, picture.u, equal_nan=True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"domain": "moon"}, "domain must be one of 'square'"),
        ({"domain": lb.domains.Box(0, 1)}, "must be planar"),
        ({"epsilon": 1}, "a setting must be one of .*'eps'"),
        ({"kernel": "tent"}, "kernel must be one of"),
        ({"n": 10**9}, "n must be from 20 to 10000"),
        ({"n": 10_000, "h": 1}, "h must be at most 0.17"),
        ({"h": 0}, "h must be a positive"),
        ({"labels": [(0, 0)]}, r"rows \(x₁, x₂, value\)"),
        ({"labels": [(0, 0, np.nan)]}, "labels must be finite"),
        ({"labels": [(0, 0, 2)]}, "pass limits="),
        ({"limits": (1, 1)}, "a lower and a higher"),
        ({"controls": ["colour"]}, "a control must be one of"),
        ({"scenes": {"Broken": {"show": "all"}}}, "show must be one of"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        lb.LivePicture(**settings)


def test_a_refused_update_changes_nothing():
    picture, _ = answered()
    before = picture.settings
    with pytest.raises(ValueError, match="off the colour scale"):
        picture.update(h=0.3, labels=[(0, 0, 9)])
    assert picture.settings == before
