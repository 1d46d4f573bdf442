"""A node's continuous features in standard units, where oblique searches work."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from functree.core.common import Floats, Name, read_only
from functree.core.view import View
from functree.parts.candidates import Candidates
from functree.parts.criteria.base import Criterion
from functree.parts.splitters.axis.sweep import margin_between, midpoint, sweep
from functree.tree.predicates import Linear


@frozen(eq=False)
class Space:
    """The features that vary at a node: `raw` is `(features, rows)`, and `z` is `(rows, features)`.

    z = (x - mean) / deviation, and 0 where x is unknown or infinite. Scaling a column by a power
    of two leaves z the same to the last bit.
    """

    view: View
    names: Sequence[Name]
    raw: Floats
    z: Floats
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, view: View) -> "Space":
        """Standardise, leaving out the features that are constant here."""
        names = view.schema.continuous
        raw = np.array([view.numbers(name) for name in names]).reshape(len(names), len(view))
        finite = np.isfinite(raw)
        low = raw.min(axis=1, where=finite, initial=np.inf)
        high = raw.max(axis=1, where=finite, initial=-np.inf)
        varies = (low < high).nonzero()[0]
        raw = raw[varies]
        finite = finite[varies]
        # Brought near 1 first, so that no square overflows or underflows.
        exponents = np.frexp(np.maximum(abs(low), abs(high))[varies])[1]
        x = np.ldexp(np.where(finite, raw, 0), -exponents[:, None])
        shares = finite * view.weights
        shares /= shares.sum(axis=1, keepdims=True)
        # Measured from the lowest value, so that a large offset costs the mean no digits.
        lowest = np.ldexp(low[varies], -exponents)
        x -= lowest[:, None]
        means = (shares * x).sum(axis=1)
        centred = (x - means[:, None]) * finite
        deviations = np.maximum(np.sqrt((shares * centred**2).sum(axis=1)), 1e-100)
        z = read_only((centred / deviations[:, None]).T)
        own_means = np.ldexp(lowest + means, exponents)
        own_deviations = np.ldexp(deviations, exponents)
        return cls(view, [names[at] for at in varies], raw, z, own_means, own_deviations)

    def coefficients(self, directions: Floats) -> Floats:
        """Turn directions `(k, features)` into the columns' own units, with the main term's 1.

        It leaves out any that is not finite, or that has one term and so is a plain threshold.
        """
        sizes = abs(directions)
        largest = sizes.max(axis=1, keepdims=True)
        main = (sizes >= largest * (1 - 1e-6)).argmax(axis=1)[:, None]
        with np.errstate(all="ignore"):
            own = np.where(sizes > 1e-7 * largest, directions, 0) / self.deviations
            mantissas, exponents = np.frexp(own / np.take_along_axis(own, main, axis=1))
            # Seven digits are plenty, and the rest would vary with the order of the rows.
            own = np.ldexp(mantissas.astype(np.float32).astype(float), exponents)
        usable: Floats = own[np.isfinite(own).all(axis=1) & (np.count_nonzero(own, axis=1) > 1)]
        return usable

    def direction(self, test: Linear) -> Floats:
        """The direction of a test, in standard units."""
        terms = dict(test.terms)
        return np.multiply(self.deviations, [terms.get(name, 0.0) for name in self.names])

    def best_cuts(self, directions: Floats, criterion: Criterion) -> Candidates:
        """Sweep along each direction for its best threshold."""
        coefficients = self.coefficients(directions)
        # The same sums as `Linear.project`, so that prediction routes each row as it is scored.
        values = np.zeros((len(coefficients), len(self.view)))
        with np.errstate(invalid="ignore", over="ignore"):
            for weights, column in zip(coefficients.T[:, :, None], self.raw, strict=True):
                np.add(values, weights * column, out=values, where=weights != 0)

        def make(at: int, low: float, high: float) -> Linear:
            terms = zip(self.names, coefficients[at].tolist(), strict=True)
            return Linear(terms, midpoint(low, high), margin=margin_between(low, high))

        return sweep(self.view, criterion, make, values=values)


def evidence(view: View) -> float:
    """How many observations a view stands for: its weight, unless that was scaled down."""
    rows = len(view) if view.fractions is None else float(view.fractions.sum())
    return max(view.weight, rows)
