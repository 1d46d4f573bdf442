"""Trees of every kind, each with rows that it can predict."""

import datetime as dt
from functools import cache
from itertools import product

import numpy as np
import pytest
from attrs import frozen
from hypothesis import strategies as st

import functree as ft

AWKWARD = [
    'size 6"',
    "a\\b",
    "R&D <x>",
    "$x$",
    "色泽",
    "&lt;",
    "_x",
    "\\l",
    "$\\bad{$",
]


class Extremes(ft.Mean):
    def fit(self, view):
        return float(view.y.min()), float(view.y.max())

    def losses(self, prediction, view):
        return np.full(len(view), prediction[1] - prediction[0])


@frozen
class Slope:
    slope: float

    def __call__(self, view):
        return self.slope * np.nan_to_num(view["a"])


class Slopes(ft.Mean):
    def fit(self, view):
        a = np.nan_to_num(view["a"])
        return Slope(round(float(a @ view.y / (a @ a or 1)), 3))


@frozen
class Span(ft.targets.Target):
    """It has no loss, and its leaves hold what is no number."""

    def statistics(self, view):
        return ft.Mean().statistics(view)

    def fit(self, view):
        return range(int(view.y.min()), int(view.y.max()) + 1)

    def blend(self, predictions, shares):
        return range(min(x.start for x in predictions), max(x.stop for x in predictions))


def in_circle(view):
    return view["a"] ** 2 + view["b"] ** 2 < 1


def plane(target, gaps=0.1, rows=80):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, rows))
    y = target(a, b)
    a, b = np.where(rng.random((2, rows)) < gaps, np.nan, [a, b])
    return ft.dataset({"a": a, "b": b}, y)


def by_hand(predicate, *children):
    return ft.Split(predicate, [c if hasattr(c, "children") else ft.Leaf(c) for c in children])


def named(text):
    """The text is a column's name, a level and a class."""
    cells = [text, text, "z", "z"]
    table = {text: cells, "n": [1, 2, 3, 4]}
    data = ft.dataset(table, cells, nominal=[text], classes=sorted({text, "z"}))
    return ft.cart(data), data


@cache
def chain(depth=4999):
    """The tree that parity grows: each split takes off one row."""
    tree = ft.Leaf(depth % 2)
    for x in reversed(range(depth)):
        tree = ft.Split(ft.Threshold("x", x + 0.5), [ft.Leaf(x % 2), tree])
    return tree


@cache
def bush():
    """A balanced tree of 10,239 nodes."""

    def halve(span):
        if len(span) == 1:
            return ft.Leaf(span[0] % 3)
        half = len(span) // 2
        return ft.Fork(ft.Threshold("x", span[half] - 0.5), [span[:half], span[half:]])

    return ft.unfold(halve, range(5120))


def fan(count):
    return by_hand(ft.Levels.each("c", [f"level {n}" for n in range(count)]), *range(count))


def _kinds():
    labels = plane(lambda a, b: np.where(a + b > 0, "up", "down"))
    values = plane(lambda a, b: a + b * b)
    melons = ft.datasets.watermelon_2a()
    ratios = labels.select(["a", ft.Formula("*", ["a", "b"]), ft.Formula("+", ["a", "b"])])
    days = [dt.datetime(2024, 1, 1) + dt.timedelta(days=2 * n) for n in range(8)]
    waits = [dt.timedelta(hours=n % 2) for n in range(8)]
    dated = ft.dataset({"day": days, "wait": waits}, list("aabbbbac"))
    line = by_hand(ft.Linear({"a": 1, "b": 0.5}, 0), "down", "up")
    bands = by_hand(ft.Intervals("a", [-1, 1]), "down", line, "up")
    known = by_hand(ft.IsMissing("a"), bands, by_hand(ft.Threshold("a", 0), "up", "down"))
    sent = by_hand(ft.MissingTo(ft.Threshold("a", 1), 0), bands, "up")
    empty = by_hand(ft.Threshold("a", 0), ft.Leaf("down", weight=0), "up")

    columns = {"a": values["a"], "b": values["b"], "twin": np.nan_to_num(values["a"]).round()}
    two = ft.dataset(columns, np.column_stack([values.y, -values.y]))
    unlabelled = ft.dataset(columns, task="unsupervised")
    times = ft.dataset(columns | {"e": values.y < 1}, values.y + 9, event="e")
    twins = ft.dataset(columns, labels.y)

    def regressor(target):
        return ft.refit(ft.cart(values, max_depth=2), values, target=target)

    return {
        "cart": (ft.cart(labels), labels),
        "regression": (ft.cart(values, max_depth=3), values),
        "levels": (ft.cart(melons), melons),
        "empty leaves": (ft.id3(ft.datasets.watermelon_2()), melons),
        "weka": (ft.j48(labels), labels),
        "oblique": (ft.refit(line, labels), labels),
        "intervals": (ft.refit(bands, labels), labels),
        "is missing": (known, labels),
        "missing to": (sent, labels),
        "learnt missing": (ft.grow(labels, splitter=ft.learn_missing()), labels),
        "formula": (ft.cart(ratios, max_depth=2), labels),
        "dates": (ft.cart(dated), dated),
        "tuples": (regressor(Extremes()), values),
        "models": (regressor(Slopes()), values),
        "surrogates": (ft.rpart(twins, min_split=10, min_leaf=4), twins),
        "several outputs": (ft.cart(two, max_depth=2), two),
        "clusters": (ft.cart(unlabelled, max_depth=2), unlabelled),
        "survival": (ft.cart(times, max_depth=2, keep_scores=True), times),
        "any value": (ft.cart(values, target=Span(), impurity=ft.variance, max_depth=2), values),
        "own predicate": (by_hand(in_circle, line, "up"), labels),
        "empty by hand": (empty, labels),
        "regression by hand": (by_hand(ft.Threshold("a", 0), 1.0, 2.0), values),
        "lone leaf": (ft.Leaf("up"), labels),
        "lone empty leaf": (ft.Leaf("up", weight=0), labels),
        "lone value": (ft.Leaf(1.5), values),
    }


KINDS = _kinds()
WITHOUT_LOSS = {name: kind for name, kind in KINDS.items() if not kind[0].schema.target.has_loss}
_WITH_LOSS = {name: kind for name, kind in KINDS.items() if name not in WITHOUT_LOSS}
each_kind_with_a_loss = pytest.mark.parametrize(
    ("tree", "data"), _WITH_LOSS.values(), ids=_WITH_LOSS
)
each_kind = pytest.mark.parametrize(("tree", "data"), KINDS.values(), ids=KINDS)

_cuts = st.sampled_from([-np.inf, 0.0, 1.0, 2.0, 3.0, np.inf])
_groups = st.permutations("pqrs").flatmap(
    lambda x: st.sampled_from([[x[:1], x[1:2]], [x[:2], x[2:]], [x[:1], x[1:2], x[2:3]]])
)
_plain = st.one_of(
    st.builds(ft.Threshold, st.sampled_from(["a", "b", ft.Formula("-", "ab")]), _cuts),
    st.builds(ft.weka.TolerantThreshold, st.just("a"), _cuts),
    st.builds(ft.Intervals, st.just("a"), st.sets(_cuts, min_size=1, max_size=2).map(sorted)),
    st.builds(ft.Levels, st.just("c"), _groups),
    st.builds(ft.IsMissing, st.sampled_from("ac")),
    st.sampled_from([ft.Levels("a", [[0, 2], [1]]), ft.Linear({"a": 1, "b": -1}, 0), in_circle]),
)
_binary = _plain.filter(lambda test: getattr(test, "branches", 2) == 2)
_surrogates = st.builds(
    ft.missing.Surrogate, _binary, st.just(1), st.just(1), flipped=st.booleans()
)
_predicates = st.one_of(
    _plain,
    st.builds(ft.MissingTo, _plain, st.integers(0, 1)),
    st.builds(
        ft.missing.WithSurrogates, _binary, st.lists(_surrogates, max_size=2), st.integers(0, 1)
    ),
)
_leaves = st.builds(
    ft.Leaf.from_counts, st.fixed_dictionaries({"no": st.integers(0, 3), "yes": st.integers(0, 3)})
)


@st.composite
def trees(draw, depth=4):
    """Hand-written trees that test few columns, and so test them again and again."""
    if not depth or not draw(st.integers(0, 3)):
        return draw(_leaves)
    test = draw(_predicates)
    return ft.Split(test, [draw(trees(depth - 1)) for _ in range(getattr(test, "branches", 2))])


# Every case that those trees tell apart: cuts, gaps, and a level that none of them has seen.
_cells = product([None, -np.inf, 0, 1, 1 + 1e-7, 2, 2.5, 4], [None, 0.0, 2.0], [None, *"pqrsz"])
ROWS = [dict(zip("abc", row, strict=True)) for row in _cells]
