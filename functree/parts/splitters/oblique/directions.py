"""Directions for oblique tests.

Each is a function `(z, view) -> (directions, features)`, where z is `(rows, features)` in standard
units. For regression, those that need classes take the rows above and below the mean as two.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from attrs import field, frozen
from attrs.validators import optional
from numpy.typing import ArrayLike

from functree.core.common import TOLERANCE, Floats
from functree.core.errors import DataError, number
from functree.core.view import View
from functree.parts.splitters.oblique.space import evidence

Directions = Callable[[Floats, View], ArrayLike]


@frozen
class discriminant:
    """Fisher's directions: the leading eigenvectors of (within + shrinkage x I)^-1 x between.

    `shrinkage` keeps the covariance within classes invertible.

    >>> z = np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]])
    >>> (direction,) = ft.directions.discriminant()(z, ft.dataset(z, [0, 0, 0, 1]))
    >>> (direction / direction[0]).round(6)
    array([1., 1.])
    """

    shrinkage: float = field(default=0.01, validator=number(above=True, below=True))

    def __call__(self, z: Floats, view: View) -> Floats:
        x, basis = _narrow(z)
        member = _classes(view)
        shares = view.weights / view.weight
        priors = shares @ member
        means = (member.T * shares) @ x / priors[:, None]
        residuals = x - member @ means
        within = (residuals.T * shares) @ residuals + self.shrinkage * np.eye(x.shape[1])
        whiten = np.linalg.inv(np.linalg.cholesky(within))
        axes = np.linalg.svd(np.sqrt(priors)[:, None] * means @ whiten.T, full_matrices=False).Vh
        leading: Floats = axes[: len(priors) - 1] @ whiten @ basis
        return leading


@frozen
class logistic:
    """Ridge logistic regression of each class on the rest, and of two groups of classes.

    It minimises the log loss, summed over the rows, + penalty x |w|^2 / 2. By default the data set
    `penalty`, by MacKay's rule: the effective number of coefficients / |w|^2. So it is light
    where the classes part cleanly. The two groups are the sides of the first discriminant.

    >>> z = np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]])
    >>> ft.directions.logistic(1)(z, ft.dataset(z, [0, 0, 0, 1])).round(2)
    array([[-0.59, -0.59]])
    """

    penalty: float | None = field(default=None, validator=optional(number(above=True, below=True)))

    def __call__(self, z: Floats, view: View) -> Floats:
        x, basis = _narrow(z)
        member = _classes(view)
        weights = view.weights * (evidence(view) / view.weight)
        targets = list(member.T)
        if len(targets) == 2:  # The second class would give the same direction.
            del targets[1]
        if member.shape[1] > 3:
            sides = (weights * (z @ discriminant()(z, view)[0])) @ member > 0
            targets.append(member @ sides)
        inputs = np.column_stack([x, np.ones(len(x))])
        return np.array([self._fit(inputs, y, weights)[:-1] for y in targets]) @ basis

    def _fit(self, x: Floats, y: Floats, weights: Floats) -> Floats:
        """Newton's method. The penalty never falls to nothing, however heavy the weights."""
        held_back = np.append(np.ones(x.shape[1] - 1), 0.01)  # The intercept is hardly penalised.
        w = np.zeros(x.shape[1])
        penalty = self.penalty or 1.0
        for _ in range(25):
            ridge = held_back * max(penalty, TOLERANCE * weights.sum())
            p = (1 + np.tanh(x @ w / 2)) / 2
            covariance = np.linalg.inv((x.T * (weights * p * (1 - p))) @ x + np.diag(ridge))
            step = covariance @ ((weights * (y - p)) @ x - ridge * w)
            w += step
            if abs(step).max() <= 0.01 * abs(w).max():
                break
            if self.penalty is None:
                effective = (1 - ridge * covariance.diagonal())[:-1].sum()
                wanted = effective / max(w[:-1] @ w[:-1], TOLERANCE)
                # A large change in the penalty would make the next Newton step overshoot.
                penalty = min(max(wanted, penalty / 4), penalty * 2)
        return w


@frozen
class least_squares:
    """Ridge regression of the target, or of each class's indicator: the direction of its slope.

    `shrinkage` is added to the diagonal of the features' covariance.

    >>> z = np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]])
    >>> ft.directions.least_squares()(z, ft.dataset(z, z @ [1, 2])).round(2)
    array([[1., 2.]])
    """

    shrinkage: float = field(default=0.001, validator=number(above=True, below=True))

    def __call__(self, z: Floats, view: View) -> Floats:
        x, basis = _narrow(z)
        shares = view.weights / view.weight
        y = _classes(view) if view.schema.classes else view.y.reshape(len(view), -1)
        spread = (x.T * shares) @ x + self.shrinkage * np.eye(x.shape[1])
        slopes: Floats = np.linalg.solve(spread, (x.T * shares) @ (y - shares @ y)).T @ basis
        if view.schema.classes and len(slopes) == 2:  # The two classes give the same direction.
            return slopes[:1]
        return slopes


@frozen
class principal:
    """The axes along which each class spreads most and least.

    >>> z = np.array([[-1.0, -1], [1, 1], [-1, 1], [1, -1]])
    >>> ft.directions.principal()(z, ft.dataset(z, [0, 0, 1, 1])).shape
    (4, 2)
    """

    def __call__(self, z: Floats, view: View) -> Floats:
        x, basis = _narrow(z)
        axes = []
        for weights in _classes(view).T * view.weights:
            shares = weights / weights.sum()
            centred = x - shares @ x
            axes.append(np.linalg.eigh((centred.T * shares) @ centred).eigenvectors.T[[-1, 0]])
        found: Floats = np.concatenate(axes) @ basis
        return found


@frozen
class householder:
    """HHCART (Wickramarachchi and others, 2016): all the axes, reflected once for each class.

    With d the class's main axis and u = (e1 - d) / |e1 - d|, they are the rows of I - 2 u u'.

    >>> z = np.array([[-1.0, -1], [1, 1], [-1, 1], [1, -1]])
    >>> abs(ft.directions.householder()(z, ft.dataset(z, [0, 0, 1, 1]))).round(2)[:2]
    array([[0.71, 0.71],
           [0.71, 0.71]])
    """

    def __call__(self, z: Floats, view: View) -> Floats:
        identity = np.eye(z.shape[1])
        # Of d and -d, the one further from e1 keeps u clear of 0 / 0.
        normals = [identity[0] + np.copysign(1, d[0]) * d for d in principal()(z, view)[::2]]
        return np.concatenate([identity - 2 * np.outer(u, u) / (u @ u) for u in normals])


@frozen
class random:
    """`count` directions drawn evenly from the sphere. They depend on `seed` and the node's path.

    >>> data = ft.datasets.watermelon_3a()
    >>> ft.directions.random(5, seed=1)(np.zeros((17, 2)), data).shape
    (5, 2)
    """

    count: int = field(default=10, validator=number(1, whole=True))
    seed: int = field(default=0, validator=number(whole=True), kw_only=True)

    def __call__(self, z: Floats, view: View) -> Floats:
        return view.rng(self.seed).standard_normal((self.count, z.shape[1]))


def _classes(view: View) -> Floats:
    """`(rows, classes present)`: 1 where the row is of the class."""
    if not view.schema.classes and view.y.ndim > 1:
        raise DataError("These directions need classes or one numeric target, not several.")
    if view.schema.classes:
        codes = view.class_codes
    else:
        mean = view.weights @ view.y / view.weight
        codes = (view.y > mean).astype(np.intp)
    member: Floats = (codes[:, None] == np.unique(codes)) * 1.0
    return member


def _narrow(z: Floats) -> tuple[Floats, Floats]:
    """z in a basis with no more axes than rows, and that basis, so that wide tables stay cheap."""
    if z.shape[1] <= len(z):
        return z, np.eye(z.shape[1])
    basis = np.linalg.svd(z, full_matrices=False).Vh
    return z @ basis.T, basis
