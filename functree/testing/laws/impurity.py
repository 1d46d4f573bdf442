"""The laws of an impurity. `p` and `q` are class proportions, or for regression (1, E z, E z^2)."""

from itertools import combinations
from typing import Any

import numpy as np

import functree as ft
from functree.core.common import Floats, read_only
from functree.parts.criteria.impurity import Impurity, Measure
from functree.testing.claims import ROUNDING, require_repeatable, require_untouched
from functree.testing.compiled import require_same_growth, require_same_when_compiled, shallow
from functree.testing.contract import Contract

__all__ = [
    "LAWS",
    "compiled_equals_python",
    "concave",
    "declares_truly",
    "deterministic",
    "finite",
    "greatest_when_uniform",
    "leaves_input_alone",
    "non_negative",
    "rows_never_lower_the_cost",
    "same_alone_as_in_batch",
    "same_tree_when_compiled",
    "symmetric",
    "zero_when_pure",
]


def leaves_input_alone(impurity: Impurity, p: Floats) -> None:
    """It does not write to the proportions."""
    batch = read_only(np.array([p, _pure(impurity, p)[0]]))
    require_untouched(lambda: Measure.of(impurity).formula(batch), batch)


def finite(impurity: Impurity, p: Floats) -> None:
    """It gives one finite number for each distribution, even where a proportion is zero."""
    for batch in (p[None], _pure(impurity, p), np.array([[p, p, p]] * 2)):
        values = _at(impurity, batch)
        if values.shape != batch.shape[:-1]:
            advice = _shape_advice(impurity, batch)
            raise AssertionError(f"It makes shape {batch.shape} into {values.shape}; {advice}.")
        odd = ~np.isfinite(values)
        if odd.any():
            raise AssertionError(f"It gives {values[odd][0]} for {batch[odd][0].tolist()}.")


def deterministic(impurity: Impurity, p: Floats, q: Floats) -> None:
    """It gives the same number every time."""
    require_repeatable(lambda: repr(_one(impurity, p)), lambda: _one(impurity, q))


def same_alone_as_in_batch(impurity: Impurity, p: Floats, q: Floats) -> None:
    """The value of a distribution does not depend on the others that come with it."""
    points = np.array([p, q, _pure(impurity, p)[0]])
    alone = np.array([_one(impurity, x) for x in points])
    noise = _noise(impurity, p, q)
    for places in (np.arange(3), np.array([[0, 1], [2, 0], [1, 1]]), np.arange(300) % 3):
        # A search hands over its tables transposed.
        together = _at(impurity, np.asfortranarray(points[places]))
        for at in places[abs(together - alone[places]) > noise][:1]:
            raise AssertionError(
                f"It gives {alone[at]} for {points[at].tolist()} alone, but "
                f"{together[places == at][0]} in a batch of shape {points[places].shape}."
            )


def non_negative(impurity: Impurity, p: Floats) -> None:
    """It is never below zero."""
    value = _one(impurity, p)
    if value < -_noise(impurity, p):
        raise AssertionError(f"It gives {value} for {p.tolist()}.")


def zero_when_pure(impurity: Impurity, p: Floats) -> None:
    """It is zero where every row has the same target."""
    pure = _pure(impurity, p)
    for at in np.flatnonzero(abs(_at(impurity, pure)) > _noise(impurity, p))[:1]:
        raise AssertionError(f"It gives {_one(impurity, pure[at])} for {pure[at].tolist()}.")


def symmetric(impurity: Impurity, p: Floats) -> None:
    """The order of the classes does not matter."""
    if _for_regression(impurity):
        others = p[None] * [1, -1, 1]  # What is left of the claim: the sign of z does not matter.
    else:
        others = np.tile(p, (len(p) * (len(p) - 1) // 2, 1))
        for swapped, (i, j) in zip(others, combinations(range(len(p)), 2), strict=True):
            swapped[[i, j]] = p[[j, i]]
    value = _one(impurity, p)
    values = _at(impurity, others)
    for at in np.flatnonzero(abs(values - value) > _noise(impurity, p))[:1]:
        raise AssertionError(
            f"It gives {value} for {p.tolist()}, but {values[at]} for {others[at].tolist()}."
        )


def greatest_when_uniform(impurity: Impurity, p: Floats) -> None:
    """No distribution is more mixed than the uniform one."""
    widest = _widest(impurity, p)
    points = _between(p, widest)
    values = _at(impurity, points)
    most = _one(impurity, widest)
    for at in np.flatnonzero(values > most + _noise(impurity, p))[:1]:
        raise AssertionError(
            f"It gives {values[at]} for {points[at].tolist()}, but {most} for {widest.tolist()}."
        )


def concave(impurity: Impurity, p: Floats, q: Floats) -> None:
    """A mixture is at least as impure as its parts are on average, so no gain is negative."""
    points = _between(p, q)
    values = _at(impurity, points)
    noise = _noise(impurity, p, q)
    for step in (32, 16, 8, 4, 2, 1):
        means = (values[: -2 * step] + values[2 * step :]) / 2
        for at in np.flatnonzero(values[step:-step] < means - noise)[:1]:
            ends = [[float(f"{x:.12g}") for x in points[end]] for end in (at, at + 2 * step)]
            raise AssertionError(
                f"It averages {means[at]:.6g} over {ends[0]} and {ends[1]}, but gives "
                f"{means[at] - values[at + step]:.3g} less for their even mixture."
            )


def declares_truly(impurity: Impurity, p: Floats, q: Floats) -> None:
    """If it declares `concave=True`, on which searches rely for shortcuts, it is concave."""
    if Measure.of(impurity).concave:
        concave(impurity, p, q)


def rows_never_lower_the_cost(impurity: Impurity, p: Floats, q: Floats) -> None:
    """Adding rows never lowers weight x impurity. `optimal` relies on it; ask with `also=`."""
    # One unit of weight like p, and more and more like q.
    points = _between(p, q)[:-1]
    weights = 64 / np.arange(64, 0, -1)
    costs = weights * _at(impurity, points)
    noise = _noise(impurity, p, q)
    for at in np.flatnonzero(np.diff(costs) < -noise * weights[1:])[:1]:
        before, after = (weights[end] * points[end] for end in (at, at + 1))
        raise AssertionError(
            f"The sums {before.round(6).tolist()} cost {costs[at]:.6g}, but with more rows "
            f"{after.round(6).tolist()} cost {costs[at + 1]:.6g}."
        )


def same_tree_when_compiled(impurity: Impurity, p: Floats, q: Floats) -> None:
    """It grows the same tree when compiled."""
    require_same_when_compiled(shallow(criterion=ft.gain(impurity)), _rows_like(impurity, p, q))


def compiled_equals_python(impurity: Impurity, p: Floats, q: Floats) -> None:
    """It runs as machine code, and gives what it gives in Python. Ask for it with `also=`."""
    require_same_growth(_rows_like(impurity, p, q), criterion=ft.gain(impurity))


LAWS = (
    leaves_input_alone,
    finite,
    deterministic,
    same_alone_as_in_batch,
    non_negative,
    zero_when_pure,
    symmetric,
    greatest_when_uniform,
    concave,
    declares_truly,
    same_tree_when_compiled,
)
CONTRACT = Contract("impurity", LAWS)


def _rows_like(impurity: Impurity, p: Floats, q: Floats) -> ft.View:
    """Three groups of rows: one distributed as p, one as q, and a pure one."""
    groups = np.array([p, q, _pure(impurity, p)[-1]])
    if _for_regression(impurity):
        means = groups[:, 1:2]
        spreads = np.sqrt(abs(groups[:, 2:] - means**2))
        y = means + spreads * [-1, 1]
        weights = np.ones((3, 2))
    else:
        y = np.indices(groups.shape)[1]
        weights = groups
    return ft.dataset(
        {"group": np.indices(y.shape)[0].ravel()},
        y.ravel(),
        weights=weights.ravel(),
        task="regression" if _for_regression(impurity) else "classification",
    )


def _shape_advice(impurity: Impurity, batch: Floats) -> str:
    """The likely reason why an impurity gave the wrong shape."""
    masks = []

    class Watched(np.ndarray[Any, Any]):
        def __getitem__(self, key: Any) -> Any:
            masks.append(getattr(key, "dtype", None) == np.dtype(bool))
            return super().__getitem__(key)

    Measure.of(impurity).formula(batch.copy().view(Watched))
    if any(masks):
        return "a mask, as in p[p > 0], flattens the batch, so use np.where(p > 0, ..., 0)"
    return "use axis=-1"


def _at(impurity: Impurity, points: Floats) -> Floats:
    """Call an impurity as growth does: on proportions as they are, and never on just one."""
    return np.asarray(Measure.of(impurity).formula(points.copy("K")), float)


def _one(impurity: Impurity, p: Floats) -> float:
    return float(_at(impurity, p[None]).item())


def _for_regression(impurity: Impurity) -> bool:
    return Measure.of(impurity).task == "regression"


def _pure(impurity: Impurity, p: Floats) -> Floats:
    if _for_regression(impurity):
        return np.array([[1, 0, 0], [1, p[1], p[1] * p[1]]])
    return np.eye(len(p))


def _widest(impurity: Impurity, p: Floats) -> Floats:
    """Uniform proportions; for regression, the same E z^2 spread evenly about zero."""
    return p * [1, 0, 1] if _for_regression(impurity) else np.full(len(p), 1 / len(p))


def _between(p: Floats, q: Floats) -> Any:
    """65 evenly spaced mixtures. Rounding must not push one outside of the two."""
    return (p + np.linspace(0, 1, 65)[:, None] * (q - p)).clip(np.minimum(p, q), np.maximum(p, q))


def _noise(impurity: Impurity, *points: Floats) -> float:
    """The difference that is only rounding, whatever unit the impurity is in."""
    sizes = abs(_at(impurity, np.array([*points, *(_widest(impurity, p) for p in points)])))
    return ROUNDING * float(sizes.max(initial=0, where=np.isfinite(sizes)))
