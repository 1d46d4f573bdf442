"""A tree for each thing that format version 1 can hold. `version_1/` has each one as it was saved.

`LATER`, `THIRD` and `FOURTH` do the same for the folders of versions 2, 3 and 4.
Those files are never written again: they must open in every later release.
"""

import datetime as dt
import enum
import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from attrs import evolve, frozen

import functree as ft
from functree import Feature, Leaf, Schema, Split
from functree.algorithms.ensembles.bags import Bags, KeptBags
from functree.ensemble import Boosted, Forest, Logistic, Newton, Softmax, Squared
from functree.targets import Centroid, Curve, KaplanMeier, Poisson


@frozen
class Ring:
    features: tuple
    radius: float

    def __call__(self, view):
        return np.hypot(*map(view.numbers, self.features)) > self.radius


@dataclass(frozen=True)
class Line:
    slope: float

    def __call__(self, view):
        return self.slope * view["x"]


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


def is_odd(view):
    return view["x"] % 2 == 1


TYPES = {"Ring": Ring, "Line": Line, "Colour": Colour, "is_odd": is_odd, "hypot": np.hypot}

LEVELS = (
    *(True, 2, 2.5, 2**70, 'size 6" a\\b 色泽\n', b"\x00\xff", Decimal("0.10"), Colour.RED),
    *(dt.date(2020, 2, 29), dt.time(12, 30), dt.timedelta(days=-1, microseconds=1)),
    *(dt.datetime(2020, 1, 1, 1), dt.datetime(2020, 1, 1, 2, tzinfo=dt.UTC)),
)
FEATURES = (
    Feature("x"),
    Feature(0),
    Feature(("when", 1), unit="datetime"),
    Feature("wait", unit="timedelta"),
    Feature("any", "nominal", LEVELS),
    Feature("size", "ordinal", ("S", "M", "L")),
)
PREDICATES = (
    ft.Threshold("x", 0.1, margin=0.05),
    ft.Threshold(0, math.inf),
    ft.Threshold(("when", 1), -math.inf),
    ft.weka.TolerantThreshold("wait", 60),
    ft.Intervals("x", [-1e-300, 1e300]),
    ft.Levels("any", [LEVELS[:4], LEVELS[4:]]),
    ft.Levels.each("size", "SML"),
    ft.IsMissing("size"),
    ft.MissingTo(ft.Threshold("x", 1), 1),
    ft.Linear({"x": 1, 0: -1 / 3}, 0.5),
    ft.Threshold(ft.Formula("/", ["x", ft.Formula(np.hypot, ["x", 0])]), 0.5),
    Ring(("x", 0), 2.0),
    is_odd,
)


def _every_predicate():
    schema = Schema(FEATURES, ("yes", "no"), ft.Majority())
    tree = Leaf.from_counts({"yes": 0.1, "no": 2}, schema)
    other, empty = Leaf.from_counts({"yes": 3}, schema), Leaf("no", 0.0, 0.0, schema)
    for predicate in PREDICATES:
        tree = Split(predicate, [other, tree, empty][: getattr(predicate, "branches", 2)])
    return tree


def _stump(target, classes, *leaves):
    schema = Schema(FEATURES[:1], classes, target)
    root, *children = (
        Leaf.from_counts(dict(zip(classes, each, strict=True)), schema)
        if classes
        else Leaf(each, weight, 0.25, schema)
        for each, weight in zip(leaves, (3.0, 1.0, 2.0), strict=True)
    )
    return Split(ft.Threshold("x", 0), children, root)


TREES = {
    "predicates": _every_predicate(),
    "leaf": Leaf(True),
    "by_hand": Split(ft.Threshold("x", 0), [Leaf(1), Leaf(2, weight=3)]),
    "costs": _stump(ft.Costs([[0, 1], [5, 0]]), (False, True), (3, 1), (3, 0), (0, 1)),
    "weka": _stump(ft.weka.FirstBestClass(), tuple(Colour), (3, 1), (3, 0), (0, 1)),
    "mean": _stump(ft.Mean(), (), 1.0, 1 / 3, 4 / 3),
    "median": _stump(ft.Median(), (), 1.0, 0.0, 1.0),
    "outputs": _stump(ft.Mean(), (), (1.0, 2.0), (0.0, 1.0), (1.5, 2.5)),
    "models": _stump(ft.Mean(), (), Line(1.0), Line(-1.0), 2.0),
}


_LABELS = _stump(ft.Majority(), ("a", "b"), (3, 1), (1, 0), (2, 1))
_STEP = _stump(Newton(2), (), 0.0, -1.0, 0.5)
_STEPS = _stump(Newton(), (), (0.0, 0.0, 0.0), (1.0, -1.0, 0.0), (-0.5, 0.5, 0.0))
_CURVES = _stump(
    KaplanMeier(), (), Curve([1.0, 4.0], [0.5, 0.25]), Curve([], []), Curve([1.0], [0.0])
)
_THREE = Schema(FEATURES[:1], "abc", ft.Majority())
LATER = {
    "notes": evolve(_LABELS, notes={"score": 0.25, "p": 1e-9}),
    "surrogates": ft.rpart(
        ft.dataset({"x": [-2, -1, 1, 2], "z": [0, 0, 1, 1]}, list("aabb")), min_split=2, min_leaf=1
    ),
    "survival": _CURVES,
    "unsupervised": _stump(Centroid(["x"]), (), (1.0,), (-1.0,), (2.0,)),
    "poisson": _stump(Poisson(), (), 1.0, 0.0, 1.5),
    "forest": Forest([_LABELS, _LABELS.leaf], bags=Bags([5, 6], 0.5, True, 77)),
    "numeric_forest": Forest([TREES["outputs"], TREES["outputs"].leaf]),
    "survival_forest": Forest([_CURVES, _CURVES.leaf]),
    "boosted": Boosted([_STEP, _STEP.leaf], _LABELS.schema, Logistic(), 0.5, 0.1),
    "squared": Boosted([_STEP], TREES["mean"].schema, Squared(), 2.0, 1),
    "softmax": Boosted([_STEPS], _THREE, Softmax(), (-1.0, -2.0, -0.5), 0.3),
}

_NAMED = Schema(FEATURES[:1], (), ft.Mean(), outputs=["p", "q"])
_OFFSET = Schema([ft.Feature("t", unit="datetime", zone="UTC+05:30")], (), ft.Mean())
_AMONG = ft.MissingTo(ft.exchange.Among("x", [1]), 0)
THIRD = {
    "named_outputs": Leaf((1.0, 2.0), 3.0, 0.25, _NAMED),
    "offset": Leaf(1.0, 3.0, 0.25, _OFFSET),
    "drawn_by_weight": Forest([_LABELS], bags=Bags([5], None, False, 77, by_weight=True)),
    "among": evolve(_LABELS, predicate=_AMONG),
    **{
        type(loss).__name__.lower(): Boosted([_STEP], TREES["mean"].schema, loss, 2.0, 0.5)
        for loss in (
            ft.ensemble.Absolute(),
            ft.ensemble.Quantile(0.9),
            ft.ensemble.Huber(1.5),
            ft.ensemble.Poisson(),
            ft.exchange.Objective("count:poisson", "log"),
        )
    },
}


def enlarged(tree):
    """The tree, beneath so many more splits that it is saved as columns."""
    larger = tree
    for cut in range(100):
        larger = Split(ft.Threshold("x", -10 - cut, margin=0.5), [tree.leaf, larger], tree.leaf)
    return larger


_LONG_CURVE = Curve(np.arange(1, 11) / 3, 1 / np.arange(2, 12))
_LONG_CURVES = _stump(KaplanMeier(), (), Curve([1.0], [0.5]), _LONG_CURVE, Curve([], []))
_RISING = evolve(TREES["mean"].schema, monotone=(("x", 1),))
_CHECKED = Bags([5, 6], None, False, 77, by_weight=True, least_out=0.1, checks=[1, 2])
FOURTH = {
    "monotone": Leaf(1.0, 3.0, 0.25, _RISING),
    "checked_bags": Forest([_LABELS, _LABELS.leaf], bags=_CHECKED),
    "offset": Boosted(
        [_STEP], TREES["mean"].schema, ft.ensemble.Tweedie(1.2), 2.0, 0.5, offset="z"
    ),
    "packed_predicates": enlarged(TREES["predicates"]),
    "packed_outputs": enlarged(TREES["outputs"]),
    "packed_curves": enlarged(_LONG_CURVES),
    "packed_forest": Forest(
        [enlarged(LATER["notes"]), _LABELS.leaf], bags=KeptBags([(b"\x01",), (b"\x02", b"")], 77)
    ),
    "packed_boosted": evolve(LATER["boosted"], trees=[enlarged(_STEP), _STEP]),
}


def grown(compiled):
    """A tree of thresholds, ordinal cuts and levels, with scores. `packed_grown.json` holds it."""
    number = np.arange(120)
    columns = {"x": number * 37 % 101, "size": number * 5 % 7, "kind": number * 3 % 5}
    roles = {"ordinal": {"size": range(7)}, "nominal": ["kind"]}
    data = ft.dataset(columns, np.sin(number**2), **roles, compiled=compiled)
    return ft.cart(data, keep_scores=True)
