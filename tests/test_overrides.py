"""A user's wrapper or subclass of any built-in part is really called, in Python and compiled.

The parts are found in the public namespaces, by their base classes and their signatures. A new
part needs nothing here, unless it has a required setting for which `SETTINGS` has no value.

It is not enough that Python and the kernel agree, since both may ignore an override. So each must
also call it, and it must change the model, unless it is listed with the reason why not.
"""

import functools
import inspect
import warnings
from fnmatch import fnmatch
from importlib.util import find_spec
from types import ModuleType

import attrs
import numpy as np
import pytest

import functree as ft

pytestmark = [
    pytest.mark.skipif(not find_spec("numba"), reason="It needs numba."),
    # A changed part may be slow, or may compute nonsense. Only the results matter here.
    pytest.mark.filterwarnings("ignore::functree.DataWarning", "ignore::RuntimeWarning"),
]

# Data

ROWS = 48
_rng = np.random.default_rng(0)
TABLE = {name: _rng.normal(size=ROWS) for name in "xyz"}
TABLE["colour"] = _rng.choice(["red", "green", "blue", "grey"], ROWS)
TABLE["size"] = _rng.choice(["S", "M", "L"], ROWS)
SIGNAL = TABLE["x"] + TABLE["y"] + (TABLE["colour"] == "red") + _rng.normal(0, 0.7, ROWS)
GAPS = TABLE | {"x": np.where(np.arange(ROWS) % 8 == 0, np.nan, TABLE["x"])}
WEIGHTS = _rng.uniform(1, 2, ROWS)  # With these, no two tests tie.
dataset = functools.partial(ft.dataset, weights=WEIGHTS, ordinal={"size": ["S", "M", "L"]})

CLASSES = dataset(GAPS, np.where(SIGNAL > 0.3, "yes", "no"))
NUMBERS = dataset(GAPS, np.exp(SIGNAL / 2))
TIMES = dataset(GAPS, np.exp(SIGNAL / 2), event=np.arange(ROWS) % 4 > 0)
SLOPES = dataset(GAPS, np.c_[SIGNAL, WEIGHTS[::-1]]).as_root(ft.ensemble.Newton())
COMPLETE = dataset(TABLE, np.where(SIGNAL > 0.3, "yes", "no"))
# A part is tried on the first of these that it can split.
VIEWS = [CLASSES, COMPLETE, NUMBERS, TIMES, SLOPES, dataset(GAPS, task="unsupervised")]

GINI = ft.gain(ft.gini)
CUT = ft.Threshold("x", 0.1)
BRIER = ft.survival.Brier.of(TIMES)
SCORES = ft.survival.LogRankScores.of(TIMES)
# A value for each required setting: by the part's name and the setting's, or the setting's alone.
SETTINGS = {
    "Formula.function": "*",
    "Linear.terms": {"x": 1, "y": 0.5},
    "Levels.feature": "colour",
    "Among.feature": "colour",
    "Among.levels": ["red", "grey"],
    "Objective.name": "gamma",
    "Objective.link": "log",
    "Boosted.schema": NUMBERS.schema,
    "by_group.name": "y",
    "tuned.learner": ft.cart,
    "tuned.grid": {"max_depth": [2]},
    "adjusted": 0.5,
    "agreement": 0.9,
    "alpha": 0.03,
    "branch": 1,
    "censoring": BRIER.censoring,
    "columns": ["y", "z"],
    "criterion": GINI,
    "cuts": [-0.5, 0.5],
    "depth": 2,
    "directions": ft.directions.discriminant(),
    "estimate": ft.estimate.pessimistic(),
    "feature": "x",
    "features": ["x", "z"],
    "function": lambda parent, children: -sum(child.summary.loss for child in children),
    "groups": [["red"], ["green", "blue", "grey"]],
    "hazards": SCORES.hazards,
    "horizon": BRIER.horizon,
    "impurity": ft.gini,
    "inputs": ["x", "y"],
    "level": 0.3,
    "loss": ft.ensemble.Squared(),
    "majority": 0,
    "matrix": [[0, 1], [3, 0]],
    "predicate": CUT,
    "primary": CUT,
    "q": 1.5,
    "rate": 0.5,
    "risk": 2,
    "rules": ft.stop.min_leaf(6),
    "select": ft.best,
    "share": 0.2,
    "splitter": ft.thresholds,
    "splitters": ft.thresholds,
    "start": 0.0,
    "surrogates": [ft.missing.Surrogate(ft.Threshold("y", 0), 0.9, 0.5)],
    "times": SCORES.times,
    "total": 6,
    "trees": [ft.cart(NUMBERS, max_depth=depth) for depth in (1, 2)],
    "value": 0.1,
    "veto": ft.stop.min_leaf(6).vetoes,
    "view": CLASSES,
    "weight": 6,
}

# How each kind of part is put to work. Each function gives a model.

SHALLOW = ft.stop.max_depth(3) | ft.stop.min_split(12)
grow = functools.partial(ft.grow, stop=SHALLOW)


def with_predicate(predicate, view):
    def splitter(rows, criterion):
        return ft.binary(rows, criterion) if rows.depth else ft.score(rows, criterion, [predicate])

    tree = grow(view, splitter=splitter)
    if tree.children:
        # Python has shortcuts for prediction too, so ask the predicate itself.
        stump = ft.with_children(tree, [child.leaf for child in tree.children])
        taken = np.asarray(predicate(view))
        known = taken >= 0
        assert (ft.leaf_index(stump, view)[known] == taken[known]).all()
    return tree


def with_estimate(estimate, view):
    stop = ft.stop.unless_improves(estimate)
    return ft.ensemble.Forest([ft.prune.replacement(estimate)(grow(view)), grow(view, stop=stop)])


def with_loss(loss, view):
    return ft.boost(view, loss=loss, rounds=2, max_depth=2, compiled=is_compiled(view))


def with_link(loss, view):
    return ft.ensemble.Boosted([grow(NUMBERS)], NUMBERS.schema, loss, 0.0, 0.5)


def with_learner(learner, view):
    return ft.forest(view, learner, size=1, features=1.0, compiled=is_compiled(view))


def with_sample(sample, view):
    return ft.forest(view, grow, size=1, features=1.0, sample=sample, compiled=is_compiled(view))


def trees_of(model):
    return getattr(model, "trees", [model])


def is_compiled(view):
    return view.context.engine is not None


USES = {
    "impurity": lambda part, view: grow(view, criterion=ft.gain(part)),
    "criterion": lambda part, view: grow(view, criterion=part),
    "splitter": lambda part, view: grow(view, splitter=part),
    "selector": lambda part, view: grow(view, select=part),
    "stop rule": lambda part, view: grow(view, stop=ft.stop.any_of(SHALLOW, part)),
    "target": lambda part, view: grow(view, target=part),
    "routing": lambda part, view: grow(view, missing=part),
    "direction": lambda part, view: grow(view, splitter=ft.linear(part)),
    "test": lambda part, view: grow(view, splitter=ft.inference.by_test(ft.binary, test=part)),
    "formula": lambda part, view: with_predicate(ft.Threshold(part, 0), view),
    "pruner": lambda part, view: part(ft.cart(view)),
    "model": lambda part, view: part,
    "predicate": with_predicate,
    "estimate": with_estimate,
    "loss": with_loss,
    "link": with_link,
    "learner": with_learner,
    "sample": with_sample,
}

# Finding the parts

BASES = {
    ft.Scorer: "criterion",
    ft.stop.Rule: "stop rule",
    ft.targets.Target: "target",
    ft.estimate.Additive: "estimate",
    ft.exchange.Objective: "link",  # A loss that cannot fit.
    ft.ensemble.Loss: "loss",
    ft.ensemble.Model: "model",
    ft.Formula: "formula",
}
ABSTRACT = {*BASES, ft.targets.Summed} - {ft.Formula, ft.stop.Rule, ft.exchange.Objective}
# The required arguments of a call, and what it returns if they do not settle the kind.
CALLS = {
    ("p", ""): "impurity",
    ("counts", ""): "impurity",
    ("moments", ""): "impurity",
    ("table", "Any"): "criterion",
    ("table", "Floats"): "criterion",
    ("view criterion", ""): "splitter",
    ("candidates", ""): "selector",
    ("view predicate", ""): "routing",
    ("z view", ""): "direction",
    ("view", "Results"): "test",
    ("view", "Ints"): "predicate",
    ("view", "Tree"): "learner",
    ("view", "AnyModel"): "learner",
    ("view seed", ""): "sample",
    ("tree", "Tree"): "pruner",
}


def required(function):
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.default is each.empty and each.name != "self"]


def kind_of(value):
    """The kind of part that a public function, class or object is, if it is one."""
    if inspect.isclass(value):
        for base, kind in BASES.items():
            if issubclass(value, base):
                return kind
        if "__call__" not in dir(value):
            return None
        value = value.__call__
    arguments = " ".join(required(value))
    result = inspect.signature(value).return_annotation
    return CALLS.get((arguments, "")) or CALLS.get((arguments, result))


def public_callables(namespace=ft):
    for name in namespace.__all__:
        value = getattr(namespace, name)
        if isinstance(value, ModuleType):
            yield from public_callables(value)
        elif callable(value):
            yield f"{namespace.__name__}.{name}".removeprefix("functree."), value


PARTS = {
    name: value
    for name, value in public_callables()
    if kind_of(value) and not (inspect.isclass(value) and value in ABSTRACT)
}
del PARTS["self_information"]  # It gives a number for each class, so it is no impurity.
del PARTS["gini_index"]  # It is for reading: lower is better, so growth refuses it.


def made(name, kind=None):
    """The part of this name, or the one with the same settings that a subclass makes."""
    value = PARTS[name]
    if not inspect.isclass(value):
        return value
    keys = {setting: f"{value.__name__}.{setting}" for setting in required(value)}
    lacking = [x for x, key in keys.items() if key not in SETTINGS and x not in SETTINGS]
    assert not lacking, f"Give SETTINGS a value for {lacking}, so that {name} can be made."
    return (kind or value)(*[SETTINGS.get(key, SETTINGS.get(x)) for x, key in keys.items()])


@functools.cache
def view_for(name):
    part, use = made(name), USES[kind_of(PARTS[name])]
    if kind_of(PARTS[name]) in ("model", "link"):
        return NUMBERS
    errors = []
    for view in VIEWS:
        try:
            if all(tree.children for tree in trees_of(use(part, view))):
                return view
        except ft.FunctreeError as error:
            errors.append(error)
    pytest.fail(f"With {name}, none of VIEWS is split: {errors}")


def methods_of(kind):
    for name in dir(kind):
        is_public = name == "__call__" or not name.startswith("_")
        if is_public and inspect.isfunction(inspect.getattr_static(kind, name)):
            yield name


METHODS = [
    (name, method)
    for name, value in PARTS.items()
    if inspect.isclass(value)
    for method in methods_of(value)
]
ONLY_OBJECTS = (
    "target",
    "loss",
    "link",
    "model",
    "formula",
)  # A function cannot stand in for these.
FUNCTIONS = [name for name, value in PARTS.items() if kind_of(value) not in ONLY_OBJECTS]

# Changing a part


def changed(result, *arguments):
    """Another result of the same form. The fallback leaves alone what has no obvious other."""
    match result, arguments:
        case _, [ft.Table() as table]:
            return changed_for_table(result, table)
        case None, _:
            return None
        case bool() | np.bool_(), [ft.View() as view, *_]:
            return result or view.depth > 0
        case str(), _:
            return {"yes": "no", "no": "yes"}.get(result, result)
        case ft.Candidates(), [view, _]:
            return result.take(np.arange(0 if view.depth else len(result))[-1:])
        case ft.Candidate(), [candidates]:
            return candidates[-1]
        case ft.View(), _:
            return result.filter(np.arange(len(result)) % 3 > 0)
        case ft.Split(), _:
            return ft.with_children(result, [child.leaf for child in result.children])
        case ft.targets.Curve(), _:
            return attrs.evolve(result, survival=np.square(result.survival).tolist())
        case ft.Summary(), _:
            return result._replace(prediction=changed(result.prediction), loss=2 * result.loss)
        case tuple() | list(), _:
            return type(result)(map(changed, result))
        case dict(), _:
            return dict([*result.items()][1:])
        case _, [ft.View(), predicate] if callable(predicate):
            return ft.MissingTo(predicate, 1)
    return (
        changed_numbers(result) if isinstance(result, float) or hasattr(result, "dtype") else result
    )


def changed_for_table(result, table):
    if result is None or getattr(result, "dtype", None) == np.dtype(bool):
        return table.shares.min(axis=-1) > 0.25
    return result * table.shares[:, 0] if np.ndim(result) else 2 * result


def changed_numbers(numbers):
    kind = np.dtype(getattr(numbers, "dtype", float)).kind
    if kind == "i":  # Branches, or the places of classes.
        return np.where(numbers < 0, numbers, numbers == 0)
    return numbers * abs(numbers) ** 0.5 if kind == "f" else numbers


def changing(function, calls):
    def wrapper(*arguments, **options):
        calls.append(True)
        return changed(function(*arguments, **options), *arguments)

    return wrapper


def override(name, method, calls):
    """A method that calls the part's own, and changes the result."""
    inherited = getattr(PARTS[name], method)

    def method_of_subclass(self, *arguments, **options):
        calls.append(True)
        if method == "scale":
            return 1e12  # It makes a tie of all scores.
        result = inherited(self, *arguments, **options)
        if method == "statistics":
            # Each row gets its neighbour's. They must still add up to the rows' own weights.
            weights = arguments[0].weights[:, None]
            return np.roll(result / weights, 1, axis=0) * weights
        if method in ("losses", "cost", "hessians"):  # These may be all 0 or 1.
            return 3 * np.asarray(result) + 10
        if method == "split_cost":
            return -result if result else 10.0
        if method == "describe":
            return result.upper()
        return changed(result, *arguments)

    return method_of_subclass


# Each pattern is for "kind Name.method". These are not asked for the models that are made here.
NEVER_ASKED = {
    "link *.[!a]*": "A link only answers.",
    "learner tuned.scores": "It is for users to call.",
    "model *.map": "It is for users to call.",
    "model *.predict_proba": "These models are regressions.",
    "estimate validation.*_cost": "It judges all nodes at once, in `costs`.",
    "target *.for_classes": "It is asked only where there are classes, and only for the target.",
    "target [!KB]*.blend": "Numbers and class shares are averaged; only curves are blended.",
    "target Majority.answer": "A classifier answers with the label that `decide` chose.",
    "target Costs.answer": "The same.",
    "target FirstBestClass.answer": "The same.",
    "target Centroid.shares": "No column with gaps is split on.",
    "target Newton.weight": "Its criterion reads the hessians instead.",
}
# These are asked, but `changed` does not alter them in a way that shows in the model.
NO_EFFECT = {
    "estimate *.__call__": "Only the order of estimates matters.",
    "estimate *.divisor": "The same.",
    "loss *.for_*": "They give a loss, which has no obvious other.",
    "loss *.losses": "They only check that a round does not raise them.",
    "loss Absolute.gradients": "They are all 1 or -1.",
    "loss Absolute.derivatives": "The same.",
    "model Boosted.before_trees": "This model starts at 0.",
}


def is_listed(name, method, reasons):
    label = f"{kind_of(PARTS[name])} {name.rpartition('.')[2]}.{method}"
    return any(fnmatch(label, pattern) for pattern in reasons)


# Comparing the results


def outcome(name, part, view):
    """The printed trees and the predictions, or else the kind of error."""
    try:
        model = USES[kind_of(PARTS[name])](part, view)
        said = [ft.predict(model, view)]
        if model.schema.classes:
            said.append(ft.predict_proba(model, view))
        if kind_of(PARTS[name]) == "predicate":
            said.append(np.array(str(model).splitlines()[1].split("(weight")[:1]))
        return trees_of(model), said
    except ft.FunctreeError as error:
        return type(error)


def assert_alike(compiled, in_python):
    if isinstance(compiled, type) or isinstance(in_python, type):
        assert compiled == in_python
        return
    for fast, plain in zip(compiled[0], in_python[0], strict=True):
        assert ft.first_difference(fast, plain) is None, f"\n{plain}\nCompiled:\n{fast}"
        for measure in "weight", "loss":
            expected = [getattr(node, measure) for node in ft.nodes(plain)]
            assert [getattr(node, measure) for node in ft.nodes(fast)] == pytest.approx(expected)
    for fast, plain in zip(compiled[1], in_python[1], strict=True):
        assert fast.tolist() == plain.tolist() or fast == pytest.approx(plain, nan_ok=True)


def are_alike(one, other):
    try:
        assert_alike(one, other)
    except AssertionError:
        return False
    return True


def check(name, make, must_be_called):
    """`make(calls)` gives a changed part, which adds to `calls` whenever it is called."""
    view = view_for(name)
    calls = []
    part = make(calls)
    outcomes = []
    for rows in ft.compiled(view), view:
        calls.clear()
        outcomes.append(outcome(name, part, rows))
        where = "when compiled" if is_compiled(rows) else "in Python"
        is_refused = isinstance(outcomes[-1], type)
        assert calls or is_refused or not must_be_called, f"It is never called {where}."
    assert_alike(*outcomes)
    return outcomes[-1]


def test_every_callable_class_is_of_a_known_kind_of_part():
    classes = {name: value for name, value in public_callables() if inspect.isclass(value)}
    unknown = [x for x, kind in classes.items() if "__call__" in dir(kind) and not kind_of(kind)]
    assert not unknown, "Add their kind to CALLS and USES."
    assert {kind_of(value) for value in PARTS.values()} == USES.keys()


@pytest.mark.parametrize("name", PARTS)
def test_every_part_can_be_made_and_put_to_work(name):
    assert view_for(name)


@pytest.mark.slow
@pytest.mark.parametrize("wraps", [False, True], ids=["bare", "wraps"])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_wrapper_is_always_called(name, wraps):
    def make(calls):
        part = made(name)
        wrapper = changing(part, calls)
        return functools.wraps(part)(wrapper) if wraps else wrapper

    check(name, make, must_be_called=True)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "method"), METHODS)
def test_an_override_changes_the_model_alike_in_python_and_compiled(name, method):
    # The class is used before it gets the override, as in a notebook, so no cache may hide it.
    # Only a formula is not, since a table keeps the columns that it has computed.
    subclass = type("Changed", (PARTS[name],), {})
    is_formula = kind_of(PARTS[name]) == "formula"
    plain = outcome(name, made(name, None if is_formula else subclass), view_for(name))

    def make(calls):
        setattr(subclass, method, override(name, method, calls))
        return made(name, subclass)

    is_asked = not is_listed(name, method, NEVER_ASKED)
    own = check(name, make, must_be_called=is_asked)
    if is_asked and not is_listed(name, method, NO_EFFECT):
        assert not are_alike(own, plain), "It changes nothing, in Python or compiled."


# Cases that were once wrong in silence


def assert_has_its_own_tree(view, plain, own):
    expected = grow(view, **own)
    assert not ft.equivalent(expected, grow(view, **plain))
    assert ft.first_difference(grow(ft.compiled(view), **own), expected) is None


def lopsided(p):
    return p[..., 0] ** 6 * p[..., 1]


def test_a_wrapped_or_overridden_impurity_has_its_own_tree():
    @functools.wraps(ft.gini)
    def wrapped(p):
        return lopsided(p)

    class Overridden(ft.tsallis):
        def __call__(self, p):
            return lopsided(p)

    expected = grow(CLASSES, criterion=ft.gain(lopsided))
    for impurity in wrapped, Overridden(2):
        assert_has_its_own_tree(CLASSES, {}, {"criterion": ft.gain(impurity)})
        assert grow(CLASSES, criterion=ft.gain(impurity)) == expected


class Clipped(ft.Mean):
    def outcomes(self, view):
        return np.clip(view.y, *np.quantile(view.y, [0.2, 0.6]))


class Smoothed(ft.Majority):
    def from_counts(self, counts, classes):
        return super().from_counts(counts + 1, classes)


@pytest.mark.parametrize(("view", "target"), [(NUMBERS, Clipped()), (CLASSES, Smoothed())])
def test_a_targets_lesser_methods_are_called_when_compiled(view, target):
    def losses(rows, **options):
        return [node.loss for node in ft.nodes(grow(rows, **options))]

    expected = pytest.approx(losses(view, target=target))
    assert losses(view) != expected
    assert losses(ft.compiled(view), target=target) == expected


def test_a_gain_whose_score_is_overridden_is_not_convex():
    class Negated(ft.gain):
        def score(self, table):
            return -super().score(table)

    assert GINI.convex
    assert not Negated(ft.gini).convex


def by_unfold(view):
    def step(rows):
        winner = ft.best(ft.binary(rows, GINI)) if rows.depth == 0 else None
        if winner is None:
            return ft.Leaf.of(rows)
        return ft.Fork(winner.predicate, rows.partition(winner.predicate), ft.Leaf.of(rows))

    return ft.unfold(step, view)


def test_a_learner_that_ignores_a_forests_draw_is_told_of_it():
    with pytest.warns(ft.DataWarning, match=r"view\.offered\(\)"):
        ft.forest(COMPLETE, by_unfold, size=3, features=1)


def test_optimal_obeys_a_forests_draw_or_says_that_it_does_not():
    with warnings.catch_warnings(record=True, action="always") as told:
        learner = functools.partial(ft.optimal, max_depth=1, compiled=False)
        model = ft.forest(COMPLETE.select(["x", "y", "z"]), learner, size=20, features=1)
    tested = {tree.predicate.feature for tree in model.trees if tree.children}
    assert len(tested) == 3 or any("offered()" in str(each.message) for each in told)


def test_a_forest_of_ctree_is_quiet():
    with warnings.catch_warnings(action="error"):
        assert ft.forest(CLASSES, ft.ctree, size=2).trees
