"""A second right answer to every task, by another method or in another style than the model's.

The tests run this text in place of the answer cells, so it sees the names of the given cells.
"""

# ruff: noqa: F821
import itertools
import math
import queue
import statistics

import numpy as np
from scipy import integrate, optimize, sparse, spatial, stats
from sklearn import metrics, preprocessing


def residual(W, u, labeled, f):
    slopes = W.toarray() * (u - u[:, None])
    misses = slopes.max(axis=1) + slopes.min(axis=1) + f
    return max(abs(miss) for x, miss in enumerate(misses) if x not in labeled)


def balance(values, weights, f):
    def left_side(t):
        slopes = [0, *(weights * (values - t))]
        return max(slopes) + min(slopes) + f

    reach = abs(f) / min(weights) + 1
    return optimize.brentq(left_side, min(values) - reach, max(values) + reach, xtol=1e-10)


def sweeps(W, labeled, values, f, tol):
    given = dict(zip(labeled, values, strict=True))
    u = [float(given.get(x, 0)) for x in range(W.shape[0])]
    for count in itertools.count(1):
        old = list(u)
        for x in sorted(set(range(len(u))) - set(given)):
            y, w = neighbours_of(W, x)
            u[x] = balance(np.array(u)[y], w, f[x])
        if max(abs(a - b) for a, b in zip(u, old, strict=True)) <= tol:
            return [u, count]


def obstacle(W, labeled, values, psi):
    """Pin the vertex that is deepest under the obstacle, until none is."""
    pinned = dict(zip(labeled, values, strict=True))
    while True:
        u = lb.solve(W, list(pinned), list(pinned.values())).u
        depth = np.where(np.isin(range(len(u)), labeled), 0, psi - u)
        if depth.max() < 1e-9 and np.delete(lb.infinity_laplacian(W, u), labeled).max() < 1e-9:
            return u.tolist()
        if depth.max() >= 1e-9:
            pinned[depth.argmax()] = psi[depth.argmax()]
        else:
            lifted = np.where(np.isin(range(len(u)), labeled), 0, lb.infinity_laplacian(W, u))
            del pinned[lifted.argmax()]


def liar(tol):
    """One label of exactly 0.4, and a path that leads away from it."""
    return sparse.csr_matrix(path_graph(2.0 ** np.arange(45))), (0,), (0.4,)


def envelope(W, apexes, heights, slope):
    waiting = queue.PriorityQueue()
    for z, b in zip(apexes, heights, strict=True):
        waiting.put((b, z))
    done = {}
    while not waiting.empty():
        height, x = waiting.get()
        if done.setdefault(x, height) == height:
            for y, w in enumerate(W.toarray()[x]):
                if w and y not in done:
                    waiting.put((height + slope / w, y))
    return [done.get(x, math.inf) for x in range(W.shape[0])]


def bounds(W, labeled, values, L):
    cones = L * all_distances(W)[labeled].T
    return (values - cones).max(axis=1), (values + cones).min(axis=1)


def next_label(W, labeled, values, L):
    lower, upper = bounds(W, labeled, values, L)
    return np.argsort(upper - lower)[-1:]


def repair(W, labeled, values, L):
    """Bisect for the least change, to six digits."""
    low = 0
    high = np.ptp(values)
    while high - low > 1e-6:
        change = (low + high) / 2
        if (bounds(W, labeled, values + change, L)[1][labeled] >= values - change).all():
            high = change
        else:
            low = change
    return list(bounds(W, labeled, values + high, L)[1][labeled])


def shortcut(W, labeled, values, L, i, j):
    D = all_distances(W)
    pairs = itertools.permutations(zip(labeled, values, strict=True), 2)
    length = max(abs(a - b) / L - D[y, i] - D[j, z] for (y, a), (z, b) in pairs)
    return 1 / length if length > 1e-12 else float("inf")


def worst_cone(W, u, subset, apex):
    d = lb.graph_distance(W, [apex])
    rim = lb.boundary(W, subset)
    with np.errstate(all="ignore"):
        slopes = np.subtract.outer(u, u) / np.subtract.outer(d, d)
    slopes = [0, *slopes[np.isfinite(slopes) & (slopes > 0)]]
    return max(max((u - a * d)[[*subset, *rim]]) - max((u - a * d)[rim]) for a in slopes)


def wall_distance(p, q, a):
    """Complex numbers for the angles, and lengths that rounding leaves a little above 0."""
    straight = np.sqrt(np.abs((p * p).sum(-1) + (q * q).sum(-1) - 2 * (p * q).sum(-1)) + 1e-16)
    z = p @ [1, 1j]
    w = q @ [1, 1j]
    sides = [np.sign(((end - z) * np.conj(w - z)).imag) for end in (a * 1j, -a * 1j)]
    detours = [abs(z - end) + abs(w - end) for end in (a * 1j, -a * 1j)]
    return np.where((z.real * w.real < 0) & (sides[0] != sides[1]), np.minimum(*detours), straight)


def wall_graph(points, h, a):
    W = sparse.lil_matrix((len(points), len(points)))
    for i, j in spatial.KDTree(points).query_pairs(h):
        if (d := wall_distance(points[i], points[j], a)) <= h:
            W[i, j] = W[j, i] = 1 / d
    return W.tocsr()


def extensions(points, sites, values, a):
    labels = list(zip(sites, values, strict=True))
    pairs = itertools.combinations(labels, 2)
    L = max(abs(g - k) / wall_distance(y, z, a) for (y, g), (z, k) in pairs)
    lower = [max(g - L * wall_distance(x, z, a) for z, g in labels) for x in points]
    upper = [min(g + L * wall_distance(x, z, a) for z, g in labels) for x in points]
    return L, lower, upper


def infinity_laplacian(u, x, step=1e-3):
    def gradient(f, y):
        return np.array([(f(y + e) - f(y - e)) / (2 * step) for e in step * np.eye(len(x))])

    return gradient(u, x) @ gradient(lambda y: gradient(u, y), x) @ gradient(u, x)


def ascend(x, s):
    """Integrate numerically, in the quadrant of positive coordinates."""

    def direction(_, y):
        gradient = np.cbrt(np.maximum(y, 0)) * [1, -1]
        return gradient / np.linalg.norm(gradient)

    path = integrate.solve_ivp(direction, (0, s), np.abs(x), rtol=1e-9, atol=1e-9)
    return tuple(np.sign(x) * path.y[:, -1])


def torus_distances(points):
    tree = spatial.KDTree(points, boxsize=1)
    return tree.sparse_distance_matrix(tree, 9).toarray().tolist()


def solve_nonlocal(D, eps, interior, f, g):
    u = np.where(interior, 0.0, g)
    balls = {x: D[x] <= eps + 1e-9 for x in np.flatnonzero(interior)}

    def miss(x):
        return (u[balls[x]].max() + u[balls[x]].min() - 2 * u[x]) / eps**2 + f[x]

    while max(abs(miss(x)) for x in balls) > 1e-6:
        for x in balls:
            u[x] += miss(x) * eps**2 / 2
    return list(u)


def climb(D, eps, interior, u, start):
    ball = np.flatnonzero(D[start] <= eps)
    best = ball[u[ball].argmax()]
    onward = interior[start] and u[best] > u[start]
    return np.array([start, *(climb(D, eps, interior, u, best) if onward else [])])


def defect(D, eps, labeled, u):
    v = np.array([max(u[row <= eps]) for row in D])
    deep = [x for x, row in enumerate(D) if min(row[labeled]) > 2 * eps]
    return max(2 * v[x] - max(v[D[x] <= eps]) - min(v[D[x] <= eps]) for x in deep) / eps / eps


def bad_cloud(rho, eps):
    """Points at exactly eps from a centre, and a defect and a gap of exactly the limits."""
    left = np.arange(0, 0.3 + 2 * eps - 2 * rho, 0.005)
    right = np.linspace(0.3 + 2 * eps + rho / 2, 1, 50)
    return sorted([*left, 0.3 - eps, 0.3, 0.3 + eps, 0.3 + 2 * eps - 1.5 * rho, *right])


def trial(points, h, kernel, exact):
    frame = [k for k, point in enumerate(points) if min(point) <= 0.1 or max(point) >= 0.9]
    W = lb.geometric_graph(points, h, kernel)
    if np.isinf(lb.graph_distance(W, frame)).any():
        return float("nan")
    return np.linalg.norm(lb.solve(W, frame, exact(points[frame])).u - exact(points), np.inf)


def summarise(errors):
    rows = [[e for e in row if not math.isnan(e)] for row in errors]
    failures = [errors.shape[1] - len(row) for row in rows]
    return np.array([[*map(statistics.mean, rows)], [*map(stats.sem, rows)], failures])


def fit_rate(delta, errors):
    means = [np.nanmean(row) for row in errors]
    return statistics.linear_regression(np.log(delta), np.log(means)).slope


def interval(delta, errors, rng):
    rows = [row[row == row] for row in errors]
    imitations = ([row[rng.integers(len(row), size=len(row))] for row in rows] for _ in range(500))
    rates = sorted(fit_rate(delta, imitation) for imitation in imitations)
    return np.array([rates[12], rates[-13]])


def proved_rate(a, b, p):
    def exponent(e):
        return min(e, p * (1 - a - e), p * (a - 2 * e), p * (a * b - a - e))

    return -optimize.minimize_scalar(lambda e: -exponent(e), (0, 1), tol=1e-10).fun


def draw_labels(y, per_class, rng):
    order = rng.permutation(len(y))
    return [int(k) for c in set(y) for k in order[y[order] == c][:per_class]]


def score(y, predicted, labeled):
    rest = ~np.isin(np.arange(len(y)), labeled)
    return metrics.recall_score(y[rest], predicted[rest], labels=np.unique(y), average="macro")


def evaluate(methods, X, y, per_class, trials, rng):
    draws = [np.array(draw_labels(y, per_class, rng)) for _ in range(trials)]
    return [[score(y, m(X, labeled=d, classes=y[d]), d) for m in methods] for d in draws]


def compare(a, b):
    mean = np.mean(a) - np.mean(b)
    return [mean, *stats.t.interval(0.95, len(a) - 1, mean, stats.sem(a - b))]


def classify(X, labeled, classes):
    """A spanning tree joins the pieces, and each class gets a solve of its own."""
    D = spatial.distance.cdist(*[preprocessing.minmax_scale(X)] * 2) + 1e-9
    near = np.sort(D)[:, [6]] >= D
    edges = near | (sparse.csgraph.minimum_spanning_tree(D).toarray() > 0)
    W = sparse.csr_array(np.where(edges | edges.T, D**-4, 0) * (1 - np.eye(len(X))))
    votes = {c: lb.solve(W, labeled, 1.0 * (classes == c)).u for c in set(classes)}
    return [max(votes, key=lambda c: votes[c][row]) for row in range(len(X))]
