import json
import re
import subprocess
import sys
import tracemalloc
from functools import partial

import numpy as np
import pytest

import functree as ft
from tests import references
from tests.algorithms.optimal.oracle import COSTS, cost_of, enumerated, small_table
from tests.helpers import noisy, remake

OPTIMA = json.loads((references.FOLDER / "optimal/optima.json").read_text("utf-8"))


@ft.impurity(concave=True)
def root_of_gini(p):
    return np.sqrt(p * (1 - p)).sum(axis=-1) + 0.25


@ft.impurity(concave=True, task="regression")
def twice_the_variance(m):
    return 2 * (m[..., 2] - m[..., 1] ** 2)


def loss(tree):
    return sum(leaf.loss for leaf in ft.leaves(tree))


@pytest.mark.slow
@pytest.mark.parametrize("case", OPTIMA, ids="{0[reference]}-{0[depth]}-{0[leaf_penalty]}".format)
def test_it_reaches_the_optima_of_other_solvers(case):
    view = references.view(*case["reference"].removesuffix(".json").split("/"))
    view, penalty = view.select(case.get("features", view.schema.names)), case["leaf_penalty"]
    tree = ft.optimal(view, max_depth=case["depth"], alpha=penalty / view.weight)
    assert ft.depth(tree) <= case["depth"]
    assert loss(tree) + penalty * len(ft.leaves(tree)) == pytest.approx(case["optimum"], rel=1e-9)


@pytest.mark.parametrize(
    ("classes", "target", "impurity"),
    [
        (2, None, None),
        (4, None, None),
        (3, COSTS, None),
        (0, None, None),
        (3, None, ft.entropy),
        (2, None, root_of_gini),
        (0, None, twice_the_variance),
    ],
)
def test_it_equals_enumeration(classes, target, impurity):
    for seed in range(12):
        view, depth, alpha = small_table(seed, classes), 1 + seed % 4, [0, 0, 0.02, 0.1][seed // 3]
        options = {"max_depth": depth, "alpha": alpha, "impurity": impurity, "target": target}
        tree, view = ft.optimal(view, **options, compiled=False), view.as_root(target)
        least = enumerated(view, depth, alpha, impurity)
        assert cost_of(tree, view, alpha, impurity) == pytest.approx(least, abs=1e-12), seed
        assert tree == ft.optimal(view, **options), seed
        if tree.children:  # No shallower tree is as good.
            assert enumerated(view, ft.depth(tree) - 1, alpha, impurity) > least, seed


def test_a_summed_target_brings_its_own_statistics():
    class Counts(ft.targets.Summed):
        def values(self, view):
            return np.column_stack([view.y, view.y * np.log(view.y)])

        def prediction_of(self, sums):
            return sums[..., 1] / sums[..., 0]

        def loss_of(self, sums):
            return sums[..., 2] - sums[..., 1] * np.log(self.prediction_of(sums))

    @ft.impurity(concave=True, task="regression")
    def deviance(m):
        return m[..., 2] - m[..., 1] * np.log(m[..., 1])

    rng = np.random.default_rng(0)
    view = ft.dataset(rng.random((12, 2)), 1.0 + rng.poisson(4, 12), task="regression")
    tree = ft.optimal(view, max_depth=2, target=Counts(), impurity=deviance)
    assert loss(tree) / 12 == pytest.approx(enumerated(view.as_root(Counts()), 2))


@pytest.mark.slow
@pytest.mark.parametrize("classes", [0, 3])
def test_order_copies_and_scale_of_the_rows_do_not_matter(classes):
    rng = np.random.default_rng(0)
    view, copies = noisy(30, classes=classes), rng.integers(4, size=30)
    tree = ft.optimal(view.reweight(copies), alpha=1e-4)
    repeated = remake(view, rng.permutation(np.arange(30).repeat(copies)))
    assert ft.equivalent(tree, ft.optimal(repeated, alpha=1e-4))
    for scale in (0.1, 1e-90, 1001, 1e90):  # The sums of the third overflow 16 bits.
        scaled = ft.optimal(view.reweight(copies * scale), alpha=1e-4, compiled=False)
        assert ft.equivalent(tree, scaled)


def test_light_rows_and_a_far_target_keep_their_digits():
    x = {"x": [0, 1, 2, 3, 4, 5]}
    light = ft.dataset(x, list("ababbb")).reweight([1e30, 1, 1, 1e30, 1, 1])
    assert loss(ft.optimal(light, max_depth=2)) == 0
    for y in (1e9 + np.array([0, 0, 1, 2, 3, 3]), np.array([0, 0, 1, 1, 1e12, 1e12])):
        assert loss(ft.optimal(ft.dataset(x, y), max_depth=2)) == 0


def test_a_last_test_is_the_one_that_cart_makes():
    for seed in range(20):
        view = small_table(seed, 0)
        view = view.reweight(np.sqrt(view.rows + 2))  # So that no two divisions of levels tie.
        assert ft.optimal(view, max_depth=1) == ft.cart(view, max_depth=1, min_gain=0), seed


def test_close_and_infinite_values_stay_apart():
    view = ft.dataset({"x": [-np.inf, 1, np.nextafter(1, 2), np.inf]}, list("abab"))
    assert ft.error(ft.optimal(view, max_depth=2), view) == 0


def test_it_is_an_ordinary_tree():
    tree = ft.optimal(ft.datasets.weather(), target=ft.Costs([[0, 1], [5, 0]]))
    assert tree.children
    assert ft.loads(ft.dumps(tree)) == tree


def test_where_no_split_helps_it_is_a_leaf():
    view = noisy()
    alike = ft.dataset({"x": [1, 1, 1], "c": list("aaa")}, list("aba"))
    constant = ft.dataset({"x": [1, 2, 3]}, [0.1] * 3)
    one_row, one_class = view.filter(view.rows == 3), view.filter(view.y == 1)
    for rows in (one_row, one_class, view.select([]), alike, constant):
        assert ft.optimal(rows) == ft.Leaf.of(rows)
    assert ft.optimal(view, max_depth=0) == ft.optimal(view, alpha=1) == ft.Leaf.of(view)


def test_a_huge_depth_ends_once_only_like_rows_disagree():
    view = ft.dataset({"x": [0, 0, 1, 2, 3, 4, 5]}, list("abababa"))
    tree = ft.optimal(view, max_depth=10**9)
    assert (loss(tree), ft.depth(tree)) == (1, 3)


@pytest.mark.parametrize("budget", [0, 1e5, 1e6])
@pytest.mark.parametrize(("classes", "impurity"), [(0, None), (3, None), (2, ft.gini)])
def test_past_the_budget_it_warns_and_is_no_worse_than_greedy(budget, classes, impurity):
    view, alpha = noisy(80, classes=classes, columns=4), 0.005 if classes else 1e-4
    with pytest.warns(ft.DataWarning, match="budget") as caught:
        tree = ft.optimal(view, max_depth=4, alpha=alpha, impurity=impurity, budget=budget)
    cost, bound = map(float, re.findall(r" is (\d[\d.e-]*\d)", str(caught[0].message)))
    assert bound < cost == pytest.approx(cost_of(tree, view, alpha, impurity), rel=1e-5)
    greedy = ft.prune.cost_complexity(alpha, impurity=impurity)(ft.cart(view, max_depth=4))
    assert cost_of(tree, view, alpha, impurity) <= cost_of(greedy, view, alpha, impurity)


def test_a_hopeless_search_keeps_to_its_budget_and_to_little_memory():
    view = noisy(5000, columns=20)
    tracemalloc.start()
    with pytest.warns(ft.DataWarning, match="budget"):
        ft.optimal(view, max_depth=8, budget=1e7, compiled=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_gaps_are_refused_unless_their_rows_weigh_nothing():
    view = ft.dataset({"x": [1, 2, None], "c": ["a", None, "b"], "z": [1, 2, 3]}, list("aba"))
    with pytest.raises(ft.DataError, match="missing values, but there are some in 'x', 'c'"):
        ft.optimal(view)
    assert loss(ft.optimal(view.select(["x"]).reweight([1, 1, 0]))) == 0


def test_the_limit_on_levels_counts_the_nominal_ones_present():
    levels = list("abcdefghijklm")
    table, y = {"c": levels * 3}, list("xyyxxyxyyyxxy") * 3
    view = ft.dataset(table, y)
    with pytest.raises(ft.LimitError, match="up to 12 levels, but 'c' has 13"):
        ft.optimal(view)
    assert loss(ft.optimal(view.filter(view["c"] != "m"), max_depth=1)) == 0
    assert loss(ft.optimal(ft.dataset(table, y, ordinal={"c": levels}))) == 0


class Contrary(ft.Majority):
    def decide(self, proportions):
        return proportions.argmin(axis=-1)


class Rewarded(ft.Majority):
    def cost(self, predicted, classes):
        return [-float(true == predicted) for true in range(classes)]


class Ranked(ft.Mean):
    def statistics(self, view):
        return super().statistics(view)


def declared(formula, **options):
    return ft.impurity(concave=True, **options)(formula)


@pytest.mark.parametrize(
    ("classes", "options", "message"),
    [
        (2, {"impurity": lambda p: 1 - p.max(axis=-1)}, r"@ft.impurity\(concave=True\)"),
        (2, {"impurity": declared(lambda p: -(p**2).sum(axis=-1))}, "never negative"),
        (2, {"impurity": declared(lambda p: 1 - p.max(axis=1))}, "last axis"),
        (2, {"impurity": ft.gain(ft.gini)}, "criterion"),
        (2, {"impurity": ft.variance}, "is for regression"),
        (0, {"impurity": ft.gini}, "is for classification"),
        (0, {"impurity": declared(lambda m: m[..., 2], task="regression")}, "constant is added"),
        (0, {"impurity": ft.variance, "target": Ranked()}, "depend on the node"),
        (0, {"target": ft.Median()}, "do not cover the loss of the target Median"),
        (2, {"target": Contrary()}, "do not cover"),
        (2, {"target": Rewarded()}, "do not cover"),
    ],
)
def test_a_cost_that_the_bounds_do_not_cover_is_refused(classes, options, message):
    with pytest.raises(ft.PartError, match=message):
        ft.optimal(noisy(20, classes=classes), **options)


def test_several_outputs_are_refused():
    with pytest.raises(ft.PartError, match="one numeric output"):
        ft.optimal(ft.dataset({"x": [1, 2, 3]}, np.arange(6.0).reshape(3, 2)))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("max_depth", value) for value in (None, -1, 2.5)),
        *(("alpha", value) for value in (-1, np.nan, np.inf)),
        ("budget", -1),
        ("compiled", "yes"),
    ],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises(ft.ArgumentError, match=name):
        ft.optimal(noisy(), **{name: value})


def test_without_numba_asking_for_the_kernel_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    with pytest.raises(ImportError, match="'fast' extra"):
        ft.optimal(noisy(), compiled=True)


@pytest.mark.parametrize(
    "impurity", [None, ft.variance, ft.impurity(concave=True, task="regression")(ft.variance)]
)
@pytest.mark.parametrize("scale", [1e-110, 1e-145, 1e110])
def test_the_scale_of_the_target_does_not_change_the_tree(scale, impurity):
    def tests(scale):
        view = noisy(30, classes=0, columns=2)
        scaled = view.assign(target=view.y * scale)
        tree = ft.optimal(scaled, alpha=0.002 * scale**2, impurity=impurity, compiled=False)
        return [node.predicate for node in ft.nodes(tree) if node.children]

    assert 1 < len(tests(1)) < 7
    assert tests(scale) == tests(1)


def test_a_target_whose_squares_underflow_is_refused():
    view = noisy(classes=0)
    with pytest.raises(ft.DataError, match="rescale the target"):
        ft.optimal(view.assign(target=view.y * 1e-200))


@pytest.mark.parametrize("classes", [0, 2])
def test_in_a_forest_each_tree_is_the_best_on_the_features_drawn_for_its_root(classes):
    learner = partial(ft.optimal, max_depth=2, compiled=False)
    view = noisy(40, classes=classes, columns=4)
    model = ft.forest(view, learner, size=8, features=1, share=1, compiled=False)
    assert len({tree.predicate.feature for tree in model.trees}) > 2
    for tree in model.trees:
        assert tree.schema.names == view.schema.names
        assert str(tree) == str(learner(view.select([tree.predicate.feature])))


def test_compiled_false_never_imports_numba():
    code = "import sys, functree as ft; ft.optimal(ft.datasets.weather(), compiled=False)"
    code += "; print('numba' in sys.modules)"
    root = references.FOLDER.parent.parent
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"False"
