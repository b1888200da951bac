"""The two estimators. Each builds a graph, extends the labels over it, and then to new points."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data
from tqdm import tqdm

from lipbook._checks import Floats, Indices, Mask, as_array, as_count, as_finite
from lipbook._machine import cores, require_memory
from lipbook.estimators.decision import LEAST_SCORE, choose_factors, leakage, match_prior
from lipbook.estimators.labels import NO_CLASS, read_classes, read_targets, read_weights
from lipbook.estimators.trend import add_trend
from lipbook.graphs import Graph, as_graph
from lipbook.graphs.cloud import Cloud, Weigh, euclidean_weights, mild_weights, sharp_weights
from lipbook.graphs.diffusion import diffusion_weights
from lipbook.graphs.features import Metric
from lipbook.graphs.neighbours import Progress
from lipbook.solver import solve

_SPARE_NEIGHBOURS = 90  # Further candidates would hardly ever be chosen.
_BYTES_PER_SCORE = (
    64.0  # Eight arrays of doubles, with a score for each row and class, at the peak.
)


class _LipschitzEstimator(BaseEstimator):
    """What both estimators share. New points interpolate ``_u``, which has a row a vertex."""

    _WEIGHTS: ClassVar[dict[str, Weigh]]  # For each affinity that builds a graph.
    _u: Floats
    n_neighbors: int
    metric: Metric
    affinity: str
    verbose: bool

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        takes_weights = self.affinity == "precomputed"
        tags.input_tags.pairwise = takes_weights
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = takes_weights
        return tags

    def _read_X(self, X: Any, *, reset: bool) -> Any:
        """Return X as an array of features, or of weights. ``reset`` records its columns."""
        known = [*self._WEIGHTS, "precomputed"]
        if self.affinity not in known:
            raise ValueError(f"affinity must be one of {known}, not {self.affinity!r}")
        if not sparse.issparse(X):
            as_array(X, "X")  # This refuses what scikit-learn would misread, such as a mask.
        if self.affinity != "precomputed":
            return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64)
        weights = validate_data(self, X, reset=reset, accept_sparse="csr")
        check_non_negative(weights, "X, whose entries are the weights of edges")
        return weights

    def _build_graph(self, X: Any) -> None:
        """Set ``graph_`` and ``vertex_``."""
        rows = X.shape[0]
        if self.affinity == "precomputed":
            self._cloud = None
            self.graph_ = as_graph(X)
            self.vertex_: Indices = np.arange(rows)
            return
        k = as_count(self.n_neighbors, "n_neighbors")
        weigh = self._WEIGHTS[self.affinity]
        spare = _SPARE_NEIGHBOURS if self.affinity == "diffusion" else 0
        with self._progress("Neighbours", rows) as progress:
            self._cloud = Cloud(X, k, self.metric, weigh, progress, spare)
        self.graph_ = self._cloud.graph
        if self.affinity == "diffusion":
            self.graph_ = diffusion_weights(self.graph_, self._cloud.radius)
        self.vertex_ = self._cloud.sites.of_point

    def _extend(self, known: Mask, values: NDArray[Any]) -> Floats:
        """Return the solution at each vertex, for each column of the known rows' values."""
        columns = values.shape[1]
        require_memory(_BYTES_PER_SCORE * len(known) * columns, "The scores", "Use fewer classes.")
        labeled, means = _mean_by_vertex(self.vertex_[known], values)
        solutions = []
        with self._progress("Solving", columns) as progress:
            for first in range(0, columns, cores()):
                batch = means[:, first : first + cores()]
                solutions.append(solve(self.graph_, labeled, batch).u)
                progress(batch.shape[1])
        return np.hstack(solutions)

    def _interpolate(self, X: ArrayLike) -> Floats:
        """Return u at new points, with the fitted values held fixed. It is NaN without an edge."""
        check_is_fitted(self, "transduction_")
        new_rows = self._read_X(X, reset=False)
        if self._cloud is None:
            links = Graph(new_rows, dtype=np.float64, copy=True)
        else:
            links = self._cloud.attach(new_rows)
        links.sum_duplicates()
        links.eliminate_zeros()
        degree = np.diff(links.indptr)

        u = np.full((len(degree), self._u.shape[1]), np.nan)
        single = np.flatnonzero(degree == 1)
        u[single] = self._u[links[single].indices]  # The neighbour's value, without rounding.
        several = np.flatnonzero(degree > 1)
        if len(several) > 0:
            u[several] = _solve_between(links[several], self._u)
        isolated = np.flatnonzero(degree == 0)
        if len(isolated) > 0:
            warnings.warn(
                f"No edge joins {len(isolated)} of the {len(degree)} new rows to the fitted graph "
                f"(the first is row {isolated[0]}), so they get no label. Give each row a "
                "positive weight, as with a larger h.",
                stacklevel=3,
            )
        return u

    @contextmanager
    def _progress(self, title: str, total: int) -> Iterator[Progress]:
        """Yield a function that advances a progress bar, if one is wanted."""
        if not self.verbose:
            yield lambda count: None  # Even a disabled bar would leave a thread behind.
            return
        with tqdm(desc=title, total=total) as bar:
            yield bar.update


def _mean_by_vertex(vertices: Indices, values: NDArray[Any]) -> tuple[Indices, Floats]:
    """Return the distinct vertices, and the mean of the values given to each."""
    distinct, inverse, copies = np.unique(vertices, return_inverse=True, return_counts=True)
    means = np.zeros((len(distinct), values.shape[1]))
    np.add.at(means, inverse, values / copies[inverse, None])
    return distinct, means


def _solve_between(links: Graph, u: Floats) -> Floats:
    """Return the solution at new vertices, which have these weights to vertices with values u."""
    count = links.shape[0]
    neighbours = np.unique(links.indices)
    to_neighbours = links[:, neighbours]
    W = sparse.block_array([[None, to_neighbours], [to_neighbours.T, None]])
    labeled = count + np.arange(len(neighbours))
    return solve(W, labeled, u[neighbours]).u[:count]


class LipschitzClassifier(ClassifierMixin, _LipschitzEstimator):
    """Semi-supervised classification by Lipschitz learning, one class versus the rest.

    For each class c, u_c solves (1.2) with the label 1 on that class and 0 on the others. A point
    gets the class with the largest corrected score, f_c u_c, as ``class_prior`` governs. In ``y``,
    the number −1, None, NaN or a masked entry marks a row without a label.

    Equal rows share a vertex. Each vertex is joined to its nearest neighbours, and separate
    pieces of this graph are joined across their narrowest gaps. Every column counts in a distance,
    so scale features that have different units.

    Parameters
    ----------
    n_neighbors
        How many neighbours each vertex chooses.
    metric
        As for `knn_graph`. ``"cosine"`` suits text and embeddings.
    class_prior
        ``"auto"`` takes for f_c the mean of u_c to a power from 0 to −1: that whose classes a
        random walk leaves least, for their sizes. In doubt, it corrects the more the fewer labels
        there are. Where classes overlap, it also blends f_c u_c with its trend along the principal
        axes, tilted towards the mean of the class's labels. That needs ``affinity="diffusion"``,
        and the Euclidean or cosine metric.
        ``"uniform"`` takes the classes to be equal in size. A dict, or a list in the order of
        ``classes_``, gives their relative sizes. Sizes count rows, repeated ones included. None
        sets every f_c to 1, which leaves the scores uncorrected.
    affinity
        ``"knn"`` gives an edge the weight exp(−8|x − y|²/r(x)r(y)), where r is the distance to the
        k-th nearest. ``"diffusion"`` is usually the more accurate, and Chapter 15 explains it. It
        chooses among 90 more neighbours, and avoids those that are near to very many rows. With the
        Euclidean metric, it measures them again, by sums of absolute differences along the columns
        and the principal axes. It lengthens the edges in sparse regions, and those from
        whose ends random walks go to different places. That is estimated from fixed random vectors,
        so the weights are repeatable, but lack the data's symmetries.
        With ``"precomputed"``, ``fit`` takes a graph, and ``predict`` the weights of the edges from
        new points to its vertices.
    verbose
        Whether to show progress.

    Attributes
    ----------
    classes_, transduction_
        The classes in order, and the class of each row. Given labels are kept.
    scores_, label_distributions_
        The u_c at each row, and the corrected scores, scaled to sum to one. Neither is a calibrated
        probability.
    graph_, vertex_
        The graph, and each row's vertex in it.

    Raises
    ------
    ValueError
        If a feature is masked or not finite, no row has a label, or part of a precomputed graph
        reaches no label. Also if ``y`` can be read in two ways: it holds only −1 and +1, or text
        such as ``"-1"`` or ``""``, or what −1 becomes in its unsigned type, such as 255.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> model = lb.LipschitzClassifier().fit(X, ["ant", None, None, None, None, "bee"])
    >>> model.transduction_.tolist()
    ['ant', 'ant', 'ant', 'bee', 'bee', 'bee']
    >>> model.predict([[4.0]]).tolist()
    ['bee']
    """

    _WEIGHTS: ClassVar[dict[str, Weigh]] = {"diffusion": mild_weights, "knn": sharp_weights}

    def __init__(
        self,
        n_neighbors: int = 10,
        *,
        metric: Metric = "euclidean",
        class_prior: str | Mapping[Any, float] | ArrayLike | None = "auto",
        affinity: str = "diffusion",
        verbose: bool = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.class_prior = class_prior
        self.affinity = affinity
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # scikit-learn's checks pass X Xᵀ as the weights. That favours the rows far from the origin,
        # and not the rows nearby, so it is no graph to learn from.
        tags.classifier_tags.poor_score = self.affinity == "precomputed"
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Label every row of X.

        Parameters
        ----------
        X
            All rows, labelled or not, of shape (n, d), dense or sparse. Or a precomputed graph.
        y
            An entry for each row, which may be blank.

        Returns
        -------
        self
            The estimator, with the class of each row in ``transduction_``.
        """
        rows = self._read_X(X, reset=True)
        _, labels = read_classes(y, rows.shape[0])
        self.classes_ = np.unique(labels)
        self._class_sizes()  # A mistake in y or class_prior is reported before the slow part.
        self._build_graph(rows)
        self._relabel(y)
        return self

    def _relabel(self, y: ArrayLike) -> None:
        """Extend these labels, which are of ``classes_``, over the graph."""
        known, labels = read_classes(y, len(self.vertex_), self.classes_)
        one_versus_rest = labels[:, None] == self.classes_
        sizes = self._class_sizes()
        self._u = self._extend(known, one_versus_rest)
        self.scores_ = self._u[self.vertex_]

        scores = np.maximum(self._u, LEAST_SCORE)
        copies = np.bincount(self.vertex_)
        if sizes is not None:
            self._factors = match_prior(scores, sizes, copies)
        elif self.class_prior == "auto":
            self._factors = choose_factors(self.graph_, scores, copies, len(labels))
            if self._cloud is not None and self._cloud.axes is not None:
                corrected = scores * self._factors
                overlap = leakage(self.graph_, corrected, copies)
                places = self._cloud.axes.coordinates
                blend = add_trend(corrected, places, self.vertex_[known], one_versus_rest, overlap)
                self._u = blend / self._factors
        else:
            self._factors = np.ones(len(self.classes_))

        self.label_distributions_ = self._shares(self._u)[self.vertex_]
        self.label_distributions_[known] = one_versus_rest
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each class's share of the corrected scores at new points.

        Parameters
        ----------
        X
            New rows, of shape (m, d). Or their precomputed weights, of shape (m, n).

        Returns
        -------
        ndarray
            Shape (m, classes). A precomputed row without an edge has equal shares, with a warning.
        """
        return self._shares(self._interpolate(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the classes of new points, from the equation at each, without refitting.

        Parameters
        ----------
        X
            New rows, of shape (m, d). Or their precomputed weights, of shape (m, n).

        Returns
        -------
        ndarray
            Shape (m,). A precomputed row without an edge gets no label, with a warning: −1 if the
            classes are signed numbers, and otherwise None.
        """
        u = self._interpolate(X)
        classes = self.classes_[self._shares(u).argmax(axis=1)]
        isolated = np.isnan(u[:, 0])
        if not isolated.any():
            return classes
        blank: Any = NO_CLASS if classes.dtype.kind in "if" else None
        return np.where(isolated, blank, classes)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on those rows of X that have a label.

        Parameters
        ----------
        X
            New rows, of shape (m, d). Or their precomputed weights, of shape (m, n).
        y
            An entry for each row, which may be blank.
        sample_weight
            How much each row counts. By default, all count alike.

        Returns
        -------
        float
            The share of them that `predict` gets right.
        """
        predicted = self.predict(X)
        known, labels = read_classes(y, len(predicted), self.classes_)
        weights = read_weights(sample_weight, known)
        return float(np.average(predicted[known] == labels, weights=weights))

    def _class_sizes(self) -> Floats | None:
        """Return the relative sizes that ``class_prior`` gives the classes, if it gives any."""
        prior = self.class_prior
        classes = self.classes_.tolist()
        if prior is None:
            return None
        if isinstance(prior, str):
            if prior not in ("auto", "uniform"):
                raise ValueError(
                    f"class_prior must be 'auto', 'uniform', None or class sizes, not {prior!r}"
                )
            return np.ones(len(classes)) if prior == "uniform" else None
        if isinstance(prior, Mapping | pd.Series):
            prior = [prior.get(name, 0) for name in classes]
        sizes = as_finite(prior, "class_prior")
        if sizes.shape != (len(classes),) or sizes.min() <= 0:
            raise ValueError(f"class_prior must give a positive size for each class of {classes}")
        return sizes

    def _shares(self, u: Floats) -> Floats:
        """Return the corrected scores, scaled to sum to one. A row with none gets equal shares."""
        scores = np.where(u > LEAST_SCORE, u, 0)
        corrected = scores * self._factors + np.finfo(float).tiny
        return corrected / corrected.sum(axis=1, keepdims=True)


class LipschitzRegressor(RegressorMixin, _LipschitzEstimator):
    """Semi-supervised regression: the solution of (1.2) that passes through the given targets.

    In ``y``, NaN, None or a masked entry marks a row without a target; −1 is a number like any
    other. The graph is that of `LipschitzClassifier`, with the weights 1/|x − y|. The result never
    leaves the range of the targets, and does not smooth away their noise. Equal rows share a
    vertex, which takes the mean of their targets. With several targets, ``y`` has a column for
    each. They are solved separately, so a row may have some and lack others.

    Parameters
    ----------
    n_neighbors, metric, verbose
        As for `LipschitzClassifier`.
    affinity
        ``"knn"``, or ``"precomputed"`` as for `LipschitzClassifier`.

    Attributes
    ----------
    transduction_
        The values, in the shape of ``y``. Given targets are kept.
    graph_, vertex_
        The graph, and each row's vertex in it.

    Raises
    ------
    ValueError
        If a feature is masked or not finite, a target is infinite, no row has a target, or part of
        a precomputed graph reaches no target.

    Examples
    --------
    >>> model = lb.LipschitzRegressor().fit([[0], [1], [3], [4]], [10, None, None, 18])
    >>> model.transduction_
    array([10., 12., 16., 18.])
    >>> model.predict([[2.5]])
    array([15.])
    """

    _WEIGHTS: ClassVar[dict[str, Weigh]] = {"knn": euclidean_weights}

    def __init__(
        self,
        n_neighbors: int = 10,
        *,
        metric: Metric = "euclidean",
        affinity: str = "knn",
        verbose: bool = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.affinity = affinity
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = self.affinity == "precomputed"  # As for the classifier.
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Give every row of X a value.

        Parameters
        ----------
        X
            All rows, labelled or not, of shape (n, d), dense or sparse. Or a precomputed graph.
        y
            Shape (n,) or (n, targets). Entries may be blank.

        Returns
        -------
        self
            The estimator, with the value of each row in ``transduction_``.
        """
        rows = self._read_X(X, reset=True)
        targets = read_targets(y, rows.shape[0])
        self._build_graph(rows)
        self._relabel(targets)
        return self

    def _relabel(self, y: ArrayLike) -> None:
        """Extend these targets over the graph."""
        targets = read_targets(y, len(self.vertex_))
        solutions = []
        for column in targets.reshape(len(targets), -1).T:
            known = ~np.isnan(column)
            solutions.append(self._extend(known, column[known, None]))
        self._u = np.hstack(solutions)
        found = self._u[self.vertex_].reshape(targets.shape)
        self.transduction_ = np.where(np.isnan(targets), found, targets)

    def predict(self, X: ArrayLike) -> Floats:
        """Return the values at new points, from the equation at each, without refitting.

        Parameters
        ----------
        X
            New rows, of shape (m, d). Or their precomputed weights, of shape (m, n).

        Returns
        -------
        ndarray
            Shape (m,) or (m, targets). A precomputed row without an edge gets NaN, with a warning.
        """
        u = self._interpolate(X)
        return u if self.transduction_.ndim == 2 else u[:, 0]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return R² on those rows of X that have a target, averaged over the targets.

        Parameters
        ----------
        X
            New rows, of shape (m, d). Or their precomputed weights, of shape (m, n).
        y
            An entry for each row, which may be blank.
        sample_weight
            How much each row counts. By default, all count alike.

        Returns
        -------
        float
            R², in which a row that gets no value counts as getting the mean of ``transduction_``.
        """
        predicted = self._interpolate(X)
        predicted = np.where(np.isnan(predicted), self.transduction_.mean(axis=0), predicted)
        targets = read_targets(y, len(predicted)).reshape(len(predicted), -1)
        if targets.shape != predicted.shape:
            raise ValueError(
                f"y has {targets.shape[1]} targets, but {predicted.shape[1]} were fitted"
            )
        scores = []
        for true, found in zip(targets.T, predicted.T, strict=True):
            known = ~np.isnan(true)
            weights = read_weights(sample_weight, known)
            scores.append(r2_score(true[known], found[known], sample_weight=weights))
        return float(np.mean(scores))
