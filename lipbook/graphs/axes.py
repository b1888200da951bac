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
_SUBSPACE = 100  # Up to so many rows or columns, the axes are exact. Beyond, they are estimates.
_BYTES_PER_ENTRY = 48  # Of a coordinate or a direction, with the copies that finding them makes.


class Axes:
    """The leading principal axes of some points, which may be sparse, and are not all equal.

    ``directions`` has a column for each axis. ``coordinates`` has a row for each point, and their
    mean as its origin.
    """

    def __init__(self, points: Any) -> None:
        from sklearn.preprocessing import StandardScaler  # It takes a second to import.
        from sklearn.utils.extmath import randomized_svd

        # Hashed words leave most columns empty, and those would take most of the time.
        d = points.shape[1]
        used = np.unique(points.indices) if sparse.issparse(points) else np.arange(d)
        table = points[:, used]
        width = min(_SUBSPACE, *table.shape)
        needed = _BYTES_PER_ENTRY * width * sum(table.shape)
        require_memory(needed, "The axes", "Use fewer rows or columns.")

        # First a subspace, as centring would fill in a sparse table. ARPACK needs none, but it can
        # break down where many axes are equally long.
        _, _, basis = randomized_svd(table, width, n_oversamples=0, random_state=0)
        centred = table @ basis.T
        centred -= centred.mean(axis=0)
        _, _, axes = np.linalg.svd(centred, full_matrices=False)
        leading = axes[:_MOST_AXES].T
        self.coordinates: Floats = centred @ leading
        self.directions: Floats = np.zeros((d, leading.shape[1]))
        self.directions[used] = basis.T @ leading

        column_variances = StandardScaler(with_mean=False).fit(table).var_
        along_columns = np.sqrt(column_variances).sum()
        along_axes = self.coordinates.std(axis=0).sum()
        self._column_weight = along_axes / along_columns

    def length(self, steps: Any) -> Floats:
        """Return each row's length. Across the cloud, both of its sums are about equally large."""
        along_columns = abs(steps).sum(axis=1)
        along_axes = abs(steps @ self.directions).sum(axis=1)
        return self._column_weight * along_columns + along_axes
