"""p-Laplace learning against closed forms, exact arithmetic and vertex-by-vertex bisection."""

import signal
import threading
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_iris

import lipbook as lb
from lipbook import _machine
from lipbook.domains import Box
from lipbook.graphs import geometric_graph
from lipbook.plaplace import driver, elimination, krylov, newton, ordering, secant, solve_p_laplace
from tests import keyboard


def forbid(monkeypatch, name):
    monkeypatch.setattr(driver, name, lambda *_: pytest.fail(f"{name} was called"))


@pytest.fixture(params=["elimination", "iteration"])
def method(request, monkeypatch):
    """Leave the driver only one of its two ways."""
    if request.param == "elimination":
        forbid(monkeypatch, "_iterate")
    else:
        monkeypatch.setattr(driver, "make_plan", lambda *_: None)
    return request.param


def relaxed(W, u, p):
    """The value at each vertex that solves its own equation, given its neighbours' values."""
    W = W.toarray()
    low = np.full(len(u), u.min())
    high = np.full(len(u), u.max())
    for _ in range(45):
        middle = (low + high) / 2
        slopes = W * (u - middle[:, None])
        slopes /= abs(slopes).max(axis=1, keepdims=True) + 1e-300
        up = (W * np.sign(slopes) * abs(slopes) ** (p - 1)).sum(axis=1) > 0
        low = np.where(up, middle, low)
        high = np.where(up, high, middle)
    return low


@pytest.mark.parametrize("p", [2, 2.5, 10, 100, 1000])
def test_path_has_constant_flux(p):
    w = 10 ** np.random.default_rng(0).uniform(-2, 2, 60)
    rises = np.r_[0, np.cumsum(w ** (-p / (p - 1)))]
    u = solve_p_laplace(sparse.diags_array([w, w], offsets=[1, -1]), [0, 60], [5, 7], p)
    np.testing.assert_allclose(u, 5 + 2 * rises / rises[-1], atol=2e-9, rtol=0)


def test_p_2_is_laplace_learning_with_squared_weights(method):
    W = geometric_graph(Box().sample(200, rng=0), 0.2, "gaussian")
    squares = W.toarray() ** 2
    L = np.diag(squares.sum(axis=1)) - squares
    u = solve_p_laplace(W, [0, 1, 2], np.eye(3), 2)
    np.testing.assert_allclose(
        u, np.r_[np.eye(3), np.linalg.solve(L[3:, 3:], -L[3:, :3])], atol=1e-10
    )


@pytest.mark.parametrize("p", [3, 100])
@pytest.mark.parametrize("kernel", ["constant", "gaussian", "singular"])
@pytest.mark.parametrize("points", [Box().sample(150, rng=0), Box().grid(0.1)])
def test_every_vertex_solves_its_equation(points, kernel, p, method):
    W = geometric_graph(points, 0.17, kernel)
    u = solve_p_laplace(W, [0, 1, 2], [0, 1, 0.3], p)
    np.testing.assert_allclose(u[3:], relaxed(W, u, p)[3:], atol=1e-9, rtol=0)


def test_dead_ends_and_trivial_labels(method):
    path = np.eye(7, k=1) + np.eye(7, k=-1)
    np.testing.assert_allclose(solve_p_laplace(path, [2, 4], [1, 3], 100), [1, 1, 1, 2, 3, 3, 3])
    assert solve_p_laplace(path, [2], [4], 9).tolist() == [4] * 7
    assert solve_p_laplace(path, np.arange(7), np.arange(7), 9).tolist() == list(range(7))


def exact_laplace(W, labels, sources=None):
    """Gauss–Jordan elimination in rational numbers. The labelled vertices come last."""
    free = len(W) - len(labels)
    rows = []
    for x in range(free):
        row = [-(Fraction(w) ** 2) for w in W[x]]
        row[x] = -sum(row)
        right = -sum(entry * Fraction(g) for entry, g in zip(row[free:], labels, strict=True))
        right += 0 if sources is None else Fraction(sources[x])
        rows.append(np.array([*row[:free], right]))
    for x in range(free):
        pivot_row = rows[x] / rows[x][x]
        rows = [row - row[x] * pivot_row for row in rows]
        rows[x] = pivot_row
    return [float(row[-1]) for row in rows]


def uneven_graph(rng):
    joined = np.triu(rng.random((14, 14)) < 0.2, k=1) | np.eye(14, k=1, dtype=bool)
    W = joined * 2.0 ** -rng.integers(130, size=(14, 14))
    W[:, 11:] *= 2.0**-70  # The labels hang on the weakest edges.
    return W + W.T


@pytest.mark.parametrize("seed", range(5))
def test_p_2_is_exact_however_uneven_the_weights(seed, method):
    W = uneven_graph(np.random.default_rng(seed))
    u = solve_p_laplace(W, [11, 12, 13], [0, 1, 0.25], 2)
    tolerance = 1e-15 if method == "elimination" else 1e-10
    np.testing.assert_allclose(u[:11], exact_laplace(W, [0, 1, 0.25]), atol=tolerance, rtol=0)


@pytest.mark.parametrize("seed", range(3))
def test_sources_are_exact_however_uneven_the_weights(seed, method):
    rng = np.random.default_rng(seed)
    W = uneven_graph(rng)
    labels = np.array([[5, 0, 2], [7, 0, 2], [6, 0, 2]])
    sources = rng.normal(size=(14, 3)) * [1e-60, 1, 0]
    u = lb.solve_laplace(W**2, [11, 12, 13], labels, sources)
    for k in range(3):
        expected = exact_laplace(W, labels[:, k].tolist(), sources[:, k])
        tolerance = 1e-10 * np.abs(expected).max()
        np.testing.assert_allclose(u[:11, k], expected, atol=tolerance, rtol=0)


def clumps_in_ten_dimensions(n):
    """Two thirds of the points form a cloud, and the rest tight clumps that hang on weak edges."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(n, 10))
    clumped = np.arange(2 * n // 3, n)
    points[clumped] = points[clumped // 6] + 0.05 * points[clumped]
    W = lb.knn_graph(points, 10)
    clump = np.where(np.arange(n) < clumped[0], 0, np.arange(n) // 6)
    edges = W.tocoo()
    W.data[clump[edges.row] != clump[edges.col]] *= 1e-9
    return W


@pytest.mark.parametrize(("p", "classes"), [(2, 11), (3, 2)])
def test_iteration_agrees_with_elimination_on_many_traps(p, classes, monkeypatch):
    problem = clumps_in_ten_dimensions(600), np.arange(classes), np.eye(classes), p
    expected = solve_p_laplace(*problem)
    monkeypatch.setattr(driver, "make_plan", lambda *_: None)
    np.testing.assert_allclose(solve_p_laplace(*problem), expected, atol=1e-10, rtol=0)


@pytest.mark.parametrize("p", [2, 3])
@pytest.mark.parametrize(("dim", "slow_way"), [(1, "_iterate"), (10, "_eliminate")])
def test_the_quick_way_is_chosen(dim, slow_way, p, monkeypatch):
    points = Box(0, 2999).grid(1) if dim == 1 else np.random.default_rng(0).normal(size=(3000, dim))
    forbid(monkeypatch, slow_way)
    u = solve_p_laplace(lb.knn_graph(points, 10), [0, 1], [0, 1], p)
    assert 0 < u[2:].min() < u[2:].max() <= 1


def test_a_long_walk_makes_the_iteration_more_exact(monkeypatch):
    monkeypatch.setattr(driver, "make_plan", lambda *_: None)
    points = Box([0, 0], [299, 3]).grid(1)
    ends = np.isin(points[:, 0], [0, 299])
    u = lb.solve_laplace(geometric_graph(points, 1), ends, points[ends, 0])
    np.testing.assert_allclose(u, points[:, 0], atol=299e-11, rtol=0)


def test_elimination_takes_over_from_an_iteration_that_fails(monkeypatch):
    problem = clumps_in_ten_dimensions(300), [0, 1], [0, 1], 2
    expected = solve_p_laplace(*problem)
    monkeypatch.setattr(driver, "_SMALL_WORK", 0)
    monkeypatch.setattr(krylov, "_MOST_STEPS", 1)
    assert solve_p_laplace(*problem).tolist() == expected.tolist()


def test_either_method_refuses_a_graph_that_would_not_fit_in_memory(method, monkeypatch):
    W = geometric_graph(Box().sample(200, rng=0), 0.2)
    monkeypatch.setattr(_machine, "_SMALL_JOB", 5e4)
    monkeypatch.setattr(_machine, "free_memory", lambda: 5e4)
    with pytest.raises(ValueError, match=r"(Elimination|p-Laplace).*memory"):
        solve_p_laplace(W, [0, 1], [0, 1], 3)


def network(depth, p, rng, orders=15):
    """Edges from vertex 0 to 1, in series and parallel by turns. Also u, and the resistance."""
    if depth == 0:
        w = 10 ** rng.uniform(-orders, 0)
        return np.array([[0, w], [w, 0]]), np.array([0.0, 1.0]), w ** (-p / (p - 1))
    A, u_a, r_a = network(depth - 1, p, rng, orders)
    B, u_b, r_b = network(depth - 1, p, rng, orders)
    if depth % 2 == 0:
        ends_of_a = [0, 1]
        ends_of_b = [0, 1]
        least = min(r_a, r_b)
        resistance = least * ((r_a / least) ** (1 - p) + (r_b / least) ** (1 - p)) ** (1 / (1 - p))
    else:
        ends_of_a = [0, 2]
        ends_of_b = [2, 1]
        resistance = r_a + r_b
        u_a = u_a * r_a / resistance
        u_b = (r_a + u_b * r_b) / resistance
    joints = max(ends_of_a) + 1
    n = joints + len(A) + len(B) - 4
    in_a = [*ends_of_a, *range(joints, joints + len(A) - 2)]
    in_b = [*ends_of_b, *range(joints + len(A) - 2, n)]
    W = np.zeros((n, n))
    W[np.ix_(in_a, in_a)] += A
    W[np.ix_(in_b, in_b)] += B
    u = np.zeros(n)
    u[in_a] = u_a
    u[in_b] = u_b
    return W, u, resistance


@pytest.mark.parametrize("p", [2, 2.1, 3, 4, 10, 1000])
def test_networks_of_uneven_edges_follow_the_law_of_resistances(p):
    for seed in range(10):
        W, expected, _ = network(5, p, np.random.default_rng(seed))
        u = solve_p_laplace(W, [0, 1], [0, 1], p)
        np.testing.assert_allclose(u, expected, atol=1e-9, rtol=0)


@pytest.mark.parametrize(
    ("orders", "p", "seeds"),
    [(25, 3, [34]), (60, 3, [100]), (25, 10, [38]), (60, 10, [4, 6, 10]), (60, 100, [3, 4, 6, 37])],
)
def test_networks_on_which_newton_s_method_fails_or_stops_early(orders, p, seeds):
    for seed in seeds:
        W, expected, _ = network(5, p, np.random.default_rng(seed), orders)
        u = solve_p_laplace(W, [0, 1], [0, 1], p)
        np.testing.assert_allclose(u, expected, atol=1e-9, rtol=0)


@pytest.mark.parametrize("p", [3, 10])
def test_the_secant_method_does_not_stop_early(p, monkeypatch):
    monkeypatch.setattr(driver, "make_plan", lambda *_: None)
    for seed in range(5):
        W, expected, _ = network(5, p, np.random.default_rng(seed), orders=60)
        u = solve_p_laplace(W, [0, 1], [0, 1], p)
        np.testing.assert_allclose(u, expected, atol=1e-9, rtol=0)


@pytest.mark.parametrize("p", [2, 2.5, 4, 50])
def test_clusters_of_the_classifier_s_graph_settle_between_their_bridges(p):
    cluster = np.repeat(np.arange(5), 60)
    centres = 1e6 * np.array([0, 1, 4, 6, 11])
    X = centres[cluster, None] + np.random.default_rng(0).normal(size=(300, 2))
    model = lb.LipschitzClassifier(7, affinity="knn").fit(X, [0, *[-1] * 298, 1])
    W = model.graph_[model.vertex_][:, model.vertex_]
    # The clusters are in a row, and so much stiffer than the bridges that each moves as one.
    bridges = np.array([W[cluster == c][:, cluster == c + 1].sum() for c in range(4)])
    levels = np.append(0, np.cumsum(bridges ** (-p / (p - 1))))
    u = solve_p_laplace(W, [0, 299], [0, 1], p)
    np.testing.assert_allclose(u, levels[cluster] / levels[-1], atol=1e-9, rtol=0)


def test_the_slower_method_takes_over_where_newton_s_goes_in_circles(monkeypatch):
    model = lb.LipschitzClassifier(7, affinity="knn").fit(*load_iris(return_X_y=True))
    labeled = model.vertex_[[0, 50, 149]]
    problem = model.graph_, labeled, [0, 0.3, 1], 200
    u = solve_p_laplace(*problem)
    assert np.delete(abs(u - relaxed(model.graph_, u, 200)), labeled).max() < 1e-9
    monkeypatch.setattr(newton, "_NEWTON_STEPS", 0)
    np.testing.assert_allclose(solve_p_laplace(*problem), u, atol=1e-9, rtol=0)
    monkeypatch.setattr(newton, "_SAFE_STEPS", 1)
    monkeypatch.setattr(secant, "_MOST_STEPS", 1)
    with pytest.raises(RuntimeError, match="did not converge"):
        solve_p_laplace(*problem)


@pytest.mark.parametrize("p", [2, 5])
def test_extreme_units_and_negligible_edges_change_nothing(p):
    W = 1e200 * (np.eye(5, k=1) + 1e-300 * np.eye(5, k=2))
    u = solve_p_laplace(W + W.T, [0, 4], [-1e308, 1e308], p)
    np.testing.assert_allclose(u / 1e308, [-1, -0.5, 0, 0.5, 1], atol=1e-15)


def test_a_tree_is_eliminated_without_new_edges_to_speak_of():
    rng = np.random.default_rng(0)
    children = np.arange(1, 3000)
    W = sparse.csr_array((np.ones(2999), (children, rng.integers(children))), shape=(3000, 3000))
    fronts = ordering.minimum_degree(W + W.T, np.inf, np.zeros(1, dtype=bool))
    assert fronts.pivots.sum() == 3000
    assert len(fronts.members) < 3 * 3000


@pytest.mark.parametrize(("module", "name"), [(ordering, "_add_fronts"), (elimination, "_solve")])
def test_ctrl_c_stops_the_compiled_loops(module, name, monkeypatch):
    loop = getattr(module, name)
    interrupted = threading.Event()
    progress = []

    def after_ctrl_c(*arguments):
        keyboard.press_ctrl_c()
        interrupted.wait()
        progress.append(loop(*arguments))
        return progress[-1]

    W = geometric_graph(Box().sample(200, rng=0), 0.2)
    before = set(threading.enumerate())
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr(module, name, after_ctrl_c)
    try:
        with pytest.raises(KeyboardInterrupt):
            solve_p_laplace(W, [0, 1], [0, 1], 2)
    finally:
        signal.signal(signal.SIGINT, handler)
        interrupted.set()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert progress == [0]  # No front was made, or the elimination did not finish.


@pytest.mark.parametrize("p", [2, 3])
def test_ctrl_c_stops_the_iteration(p, monkeypatch):
    loop = krylov._substitute
    interrupted = threading.Event()
    calls = []

    def after_ctrl_c(*arguments):
        calls.append(loop(*arguments))
        if len(calls) == 1:
            keyboard.press_ctrl_c()
            interrupted.wait()

    W = geometric_graph(Box().sample(200, rng=0), 0.2)
    before = set(threading.enumerate())
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr(driver, "make_plan", lambda *_: None)
    monkeypatch.setattr(krylov, "_substitute", after_ctrl_c)
    try:
        with pytest.raises(KeyboardInterrupt):
            solve_p_laplace(W, [0, 1], [0, 1], p)
    finally:
        signal.signal(signal.SIGINT, handler)
        interrupted.set()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert len(calls) == 3  # One for the right-hand side, and two for one step.


@pytest.mark.parametrize("p", [2, 3])
def test_weights_whose_squares_underflow(p):
    path = sparse.diags_array([[1e-200, 1, 2e-200]] * 2, offsets=[1, -1])
    middle = 1 / (1 + 2 ** (-p / (p - 1)))
    u = solve_p_laplace(path, [0, 3], [0, 1], p)
    np.testing.assert_allclose(u, [0, middle, middle, 1], atol=1e-10, rtol=0)


def test_failures_raise():
    path = sparse.diags_array([[1e-200, 1, 1e-200]] * 2, offsets=[1, -1])
    with pytest.raises(ValueError, match=r"sources must have shape \(4, 2\)"):
        lb.solve_laplace(path, [0, 3], np.eye(2), np.ones(4))
    with pytest.raises(ValueError, match="overflows"):
        lb.solve_laplace(path, [0, 3], [0, 1], np.full(4, 1e200))
    with pytest.raises(ValueError, match="at least 2"):
        solve_p_laplace(path, [0, 3], [0, 1], 1.5)
    with pytest.raises(ValueError, match="label"):
        solve_p_laplace(np.zeros((2, 2)), [0], [1], 2)
