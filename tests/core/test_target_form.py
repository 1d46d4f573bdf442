"""A shortcut stands in for a target's methods only while they are the built-in ones."""

import numpy as np
import pytest

import functree as ft
from functree.core.target_form import form_of

WEATHER = ft.datasets.weather()
NUMBERS = ft.dataset({"x": range(12)}, np.arange(12.0) ** 2)


@pytest.fixture(params=["python", "compiled"])
def engine(request):
    if request.param == "python":
        return lambda view: view
    pytest.importorskip("numba")
    return ft.compiled


@pytest.mark.parametrize(
    ("target", "expected", "from_sums"),
    [
        (ft.Majority(), ("classes", "heaviest", "errors"), True),
        (ft.Costs([[0, 1], [2, 0]]), ("classes", "counts", "costs"), True),
        (ft.weka.FirstBestClass(), ("classes", "adjusted", "errors"), False),
        (ft.Mean(), ("moments", "mean", "squared"), True),
        (type("Same", (ft.Mean,), {})(), ("moments", "mean", "squared"), True),
        (ft.Median(), ("moments", None, None), False),
        (ft.targets.Poisson(), ("moments", "mean", "deviance"), True),
        (ft.targets.Centroid(["x"]), ("moments", "mean", "squared"), True),
        (ft.ensemble.Newton(), ("values", "sums", "sums"), True),
        (ft.targets.KaplanMeier(), ("moments", "curve", None), False),
        (ft.targets.Target(), (None, None, None), False),
    ],
)
def test_the_forms_of_the_built_in_targets(target, expected, from_sums):
    form = form_of(target)
    assert (form.statistics, form.leaves, form.loss) == expected
    assert form.all_from_sums == from_sums


def test_a_mixin_changes_only_the_fields_that_rest_on_its_methods():
    class Absolute:
        def losses(self, prediction, view):
            return abs(view.y - prediction)

    class Mixed(Absolute, ft.Mean):
        pass

    form = form_of(Mixed())
    assert (form.statistics, form.leaves, form.loss) == ("moments", "mean", None)
    assert Mixed().loss_name is None


def test_a_target_may_state_the_kind_of_its_own_statistics():
    class Logs(ft.Mean):
        statistics_kind = "moments"

        def statistics(self, view):
            return ft.Mean().statistics(view.assign(target=np.log1p(view.y)))

    class Other(Logs):
        def statistics(self, view):
            return 2 * super().statistics(view)

    assert form_of(Logs()).statistics == "moments"
    assert not form_of(Logs()).all_from_sums
    assert form_of(Other()).statistics is None


class Tenfold(ft.Majority):
    def losses(self, prediction, view):
        return 10 * super().losses(prediction, view)


def test_a_tree_has_one_loss(engine):
    data = engine(WEATHER.as_root(Tenfold()))
    tree = ft.cart(data, max_depth=1)
    assert tree.loss == 50
    for _, node, rows in ft.route(tree, data):
        assert node.loss == Tenfold().losses(node.prediction, rows).sum()
    assert ft.estimate.resubstitution()(tree) == ft.estimate.validation(data)(tree) == 50 / 14
    assert ft.refit(tree, data).loss == 50
    assert ft.prune.raising(data, estimate=ft.estimate.resubstitution())(tree).loss == 50


def test_losses_that_are_newer_than_loss_of_decide_the_loss(engine):
    class Total(ft.targets.Summed):
        def values(self, view):
            return np.column_stack([view.y, view.y**2])

        def prediction_of(self, sums):
            return sums[..., 1] / sums[..., 0]

        def loss_of(self, sums):
            return sums[..., 2] - sums[..., 1] ** 2 / sums[..., 0]

        def losses(self, prediction, view):
            return (view.y - prediction) ** 2

    class Doubled(Total):
        def losses(self, prediction, view):
            return 2 * super().losses(prediction, view)

    def losses(target):
        tree = ft.cart(engine(NUMBERS), target=target, impurity=ft.variance, max_depth=1)
        return np.array([node.loss for node in ft.nodes(tree)])

    assert form_of(Total()).all_from_sums
    assert losses(Doubled()) == pytest.approx(2 * losses(Total()))


def test_cross_validation_uses_the_targets_own_losses():
    usual = ft.cross_validate(ft.cart, WEATHER, folds=7)
    tenfold = ft.cross_validate(ft.cart, WEATHER.as_root(Tenfold()), folds=7)
    assert tenfold.error == pytest.approx(10 * usual.error)


@pytest.mark.parametrize("method", ["cost", "losses"])
@pytest.mark.parametrize(
    "estimate", [ft.estimate.upper_bound(), ft.estimate.c45_bound(), ft.estimate.mdl()]
)
def test_an_override_that_still_counts_errors_is_pruned_as_usual(method, estimate):
    def the_same(self, *arguments):
        return getattr(ft.Majority, method)(self, *arguments)

    target = type("Same", (ft.Majority,), {method: the_same})()
    prune = ft.prune.replacement(estimate)
    assert prune(ft.cart(WEATHER, target=target)).size == prune(ft.cart(WEATHER)).size
    with pytest.raises(ft.DataError, match="counts classification errors"):
        prune(ft.cart(WEATHER, target=Tenfold()))


def test_a_fit_that_is_assigned_after_the_class_is_defined_is_called(engine):
    class Mine(ft.Mean):
        pass

    data = engine(NUMBERS.as_root(Mine()))
    assert ft.cart(data, max_depth=1).prediction == NUMBERS.y.mean()
    Mine.fit = lambda self, view: float(view.y.max())
    tree = ft.cart(data, max_depth=1)
    assert [node.prediction for node in ft.nodes(tree)] == [121, 49, 121]


def test_a_before_that_is_assigned_after_the_class_is_defined_is_called(engine):
    class Mine(ft.stop.max_depth):
        pass

    rule = Mine(3) | ft.stop.min_leaf(1)
    assert ft.depth(ft.grow(engine(NUMBERS), stop=rule)) == 3
    Mine.before = lambda self, view: view.depth >= 1
    assert ft.depth(ft.grow(engine(NUMBERS), stop=rule)) == 1


def test_a_score_that_is_assigned_after_the_class_is_defined_is_called(engine):
    class Mine(ft.gain):
        pass

    criterion = Mine(ft.variance)
    assert ft.cart(engine(NUMBERS), criterion=criterion).predicate.value == 7.5
    Mine.score = lambda self, table: table.shares[:, 1]
    assert ft.cart(engine(NUMBERS), criterion=criterion).predicate.value == 0.5
