"""A length in which a single column, or a single direction, counts for less.

A sum of squares is ruled by its largest terms. One column with a long tail then decides who is
whose neighbour, and so does one direction that many columns share. A sum of absolute values gives
the smaller terms their say. It depends on the axes, so it is taken along two sets of them: the
columns, and the cloud's principal axes.
"""

from typing import Any

import numpy as np
from scipy import sparse

from lipbook._checks import Floats
from lipbook._machine import require_memory

_MOST_AXES = 32  # Chosen on the data sets that benchmarks/labelled_sets.py lists for tuning.
_MOST_DECOMPOSED = 200  # With more rows and columns, it is quicker to seek the leading axes alone.
_BYTES_PER_ENTRY = 48  # Of a coordinate or a direction, with the copies that finding them makes.


class Axes:
    """The leading principal axes of some points, which may be sparse, and are not all equal.

    ``directions`` has a column for each axis. ``coordinates`` has a row for each point, and their
    mean as its origin.
    """

    def __init__(self, points: Any) -> None:
        from sklearn.decomposition import PCA  # It takes a second to import.
        from sklearn.preprocessing import StandardScaler

        n, d = points.shape
        # Hashed words leave most columns empty, and those would take most of the time.
        is_sparse = sparse.issparse(points)
        used = np.unique(points.indices) if is_sparse else np.arange(d)
        table = points[:, used]
        if is_sparse and len(used) <= _MOST_DECOMPOSED:
            table = table.toarray()
        count = min(_MOST_AXES, n - 1, len(used))
        needed = _BYTES_PER_ENTRY * count * sum(table.shape)
        require_memory(needed, "The axes", "Use fewer columns.")
        is_small = min(table.shape) <= _MOST_DECOMPOSED and not sparse.issparse(table)
        pca = PCA(count, svd_solver="full" if is_small else "arpack", random_state=0)
        self.coordinates: Floats = pca.fit_transform(table)
        self.directions: Floats = np.zeros((d, count))
        self.directions[used] = pca.components_.T

        column_variances = StandardScaler(with_mean=False).fit(table).var_
        along_columns = np.sqrt(column_variances).sum()
        along_axes = self.coordinates.std(axis=0).sum()
        self._column_weight = along_axes / along_columns

    def length(self, steps: Any) -> Floats:
        """Return each row's length. Across the cloud, both of its sums are about equally large."""
        along_columns = abs(steps).sum(axis=1)
        along_axes = abs(steps @ self.directions).sum(axis=1)
        return self._column_weight * along_columns + along_axes
