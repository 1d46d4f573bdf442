"""The worked numbers and figures of Zhou, and of Tan, Steinbach and Kumar."""

from itertools import permutations

import numpy as np
import pytest

import functree as ft
from functree import datasets

GAIN, GINI_GAIN = ft.gain(ft.entropy), ft.gain(ft.gini)


def near(expected):
    return pytest.approx(expected, abs=1e-6)


def outline(node):
    """feature{children}, with * on an empty leaf and @ before a threshold."""
    if isinstance(node, ft.Leaf):
        return node.prediction + "*" * (node.weight == 0)
    cut = f"@{node.predicate.value:g}" if isinstance(node.predicate, ft.Threshold) else ""
    return f"{node.predicate.feature}{cut}{{{' '.join(map(outline, node.children))}}}"


def multiway_table(view, name):
    return ft.multiway(view.select([name]), GAIN)[0].table


def right(tree, held):
    return held["id"][ft.predict(tree, held) == held.y].tolist()


def test_impurity_of_the_melons():
    counts = datasets.watermelon_2().summary.counts
    assert (ft.entropy(counts), ft.gini(counts)) == near((0.997503, 0.498270))
    by_colour = multiway_table(datasets.watermelon_2(), "colour").sums[0]
    assert ft.entropy(by_colour) == near([1, 0.918296, 0.721928])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("colour", (0.108125, 1.579863, 0.068440, 0.427451)),
        ("stem", (0.142675, 1.402081, 0.101759, 0.422269)),
        ("sound", (0.140781, 1.332820, 0.105627, 0.423529)),
        ("texture", (0.380592, 1.446648, 0.263085, 0.277124)),
        ("navel", (0.289159, 1.548565, 0.186727, 0.344538)),
        ("touch", (0.006046, 0.873981, 0.006918, 0.494118)),
        ("id", (0.997503, 4.087463, 0.244040, 0)),
    ],
)
def test_gain_intrinsic_value_ratio_and_gini_index(name, expected):
    table = multiway_table(datasets.watermelon_2(), name)
    measures = (GAIN, ft.split_information, ft.ratio(GAIN), ft.gini_index)
    assert [measure(table).item() for measure in measures] == near(expected)
    assert [measure(table.sums[0].tolist()) for measure in measures] == near(expected)


def test_gains_among_the_clear_melons():
    melons = datasets.watermelon_2()
    found = ft.multiway(melons.filter(melons["texture"] == "clear"), GAIN)
    assert found.features == ["colour", "stem", "sound", "navel", "touch"]
    assert found.scores == near([0.043068, 0.458106, 0.330856, 0.458106, 0.458106])


def test_c45_keeps_texture_and_navel_and_takes_texture():
    found = ft.multiway(datasets.watermelon_2(), GAIN)
    assert np.mean(found.scores) == near(0.177896)
    assert [x.predicate.feature for x in found if x.score >= 0.177896] == ["texture", "navel"]
    assert ft.best_ratio(found).predicate.feature == "texture"


def test_best_binary_gini_split():
    winner = ft.best(ft.binary(datasets.watermelon_2(), GINI_GAIN))
    assert winner.predicate == ft.Levels("texture", [["clear"], ["hazy", "blurred"]])
    assert ft.gini_index(winner.table) == near([0.285948])


FIGURE_4_4 = "texture{stem{yes colour{yes touch{yes no} yes*} no} touch{no yes} no}"
FIGURE_4_5 = "navel{colour{yes yes no} stem{no colour{yes texture{no yes yes*} yes*} yes*} no}"
FIGURE_4_6 = "navel{yes yes no}"
FIGURE_4_7 = "navel{yes stem{no colour{yes yes yes*} yes*} no}"


def test_figure_4_4():
    melons = datasets.watermelon_2()
    tree = ft.id3(melons)
    assert outline(tree) == FIGURE_4_4
    tied = ft.candidates(tree, melons, (0, 1), splitter=ft.multiway, criterion=GAIN)
    assert (tied["feature"], tied["score"]) == (("colour", "touch"), near((0.251629, 0.251629)))


def pre_pruned(train, held, ties="stop"):
    return ft.id3(train, stop=ft.stop.unless_improves(ft.estimate.validation(held), ties=ties))


def test_figures_4_5_to_4_7():
    train, held = datasets.watermelon_holdout()
    assert ft.multiway(train, GAIN).scores[:2] == near([0.275489, 0.275489])
    full = ft.id3(train)
    post = ft.prune.reduced_error(held, ties="keep")(full)
    pre = pre_pruned(train, held)
    assert [outline(tree) for tree in (full, pre, post)] == [FIGURE_4_5, FIGURE_4_6, FIGURE_4_7]
    assert right(full, held) == [4, 11, 12]
    assert [len(right(tree, held)) for tree in (full.leaf, pre, post)] == [3, 5, 5]
    assert len(right(ft.cut(full, (1, 1, 1)), held)) == 4


def test_the_other_tie_rules_swap_figures_4_6_and_4_7():
    train, held = datasets.watermelon_holdout()
    assert outline(ft.prune.reduced_error(held)(ft.id3(train))) == FIGURE_4_6
    assert outline(pre_pruned(train, held, "split")) == FIGURE_4_7


def test_the_tables_own_column_order_prunes_differently():
    names = datasets.watermelon_2().schema.names
    train, held = (view.select(names) for view in datasets.watermelon_holdout())
    full = ft.id3(train)
    trees = [full, pre_pruned(train, held), ft.prune.reduced_error(held, ties="keep")(full)]
    assert full.predicate.feature == "colour"
    assert [(len(right(t, held)), len(ft.leaves(t))) for t in trees] == [(2, 9), (4, 3), (4, 5)]


@pytest.mark.slow
def test_no_column_order_gives_both_figure_4_4_and_figure_4_5():
    melons, (train, _) = datasets.watermelon_2(), datasets.watermelon_holdout()
    orders = list(permutations(melons.schema.names))
    first = {names for names in orders if outline(ft.id3(melons.select(names))) == FIGURE_4_4}
    second = {names for names in orders if outline(ft.id3(train.select(names))) == FIGURE_4_5}
    assert (len(first), len(second), first & second) == (150, 8, set())


def test_thresholds_of_density_and_sugar():
    density, sugar = ft.thresholds(datasets.watermelon_3(), GAIN)
    assert (density.predicate.value, density.score, density.tried) == near((0.3815, 0.262439, 16))
    assert (sugar.predicate.value, sugar.score, sugar.tried) == near((0.126, 0.349294, 16))


def test_figure_4_8():
    expected = "texture{density@0.3815{no yes} touch{no yes} no}"
    assert outline(ft.id3(datasets.watermelon_3())) == expected


def test_figure_4_10():
    expected = "sugar@0.126{no density@0.3815{no sugar@0.2045{density@0.56{yes no} yes}}}"
    assert outline(ft.id3(datasets.watermelon_3a())) == expected
    by_gini = ft.cart(datasets.watermelon_3a()).predicate
    assert (by_gini.feature, by_gini.value) == ("sugar", near(0.2045))


def test_figure_4_13():
    yes, no = ft.Leaf("yes"), ft.Leaf("no")
    lower = ft.Split(ft.Linear({"density": -0.365, "sugar": 0.366}, -0.158), [no, yes])
    tree = ft.Split(ft.Linear({"density": -0.800, "sugar": -0.044}, -0.313), [lower, no])
    melons = datasets.watermelon_3a()
    assert ft.predict(tree, melons).tolist() == melons.y.tolist()
    assert ft.view_at(tree, melons, [1])["id"].tolist() == [10, 11, 12, 15]
    assert ft.view_at(tree, melons, [0, 0])["id"].tolist() == [9, 13, 14, 16, 17]


def test_gains_with_missing_values():
    melons = datasets.watermelon_2a()
    known = multiway_table(melons, "colour").sums[0]
    assert (ft.entropy(known.sum(axis=0)), GAIN(known)) == near((0.985228, 0.305958))
    expected = [0.251966, 0.171178, 0.144803, 0.423560, 0.288825, 0.005713]
    assert ft.multiway(melons, GAIN).scores == near(expected)


def test_rows_without_a_texture_enter_every_branch():
    melons = datasets.watermelon_2a()
    parts = melons.partition(ft.id3(melons).predicate)
    for number in (8, 10):
        weights = [part.weights[part["id"] == number].item() for part in parts]
        assert weights == near([7 / 15, 5 / 15, 3 / 15])


def test_figure_4_9():
    melons = datasets.watermelon_2a()
    tree = ft.id3(melons)
    assert outline(tree) == (
        "texture{stem{yes colour{yes touch{yes no} yes*} no} "
        "sound{navel{no yes yes*} no no} colour{no yes no}}"
    )
    assert min(leaf.weight for leaf in ft.leaves(tree) if leaf.weight) == near(1 / 5)
    found = ft.multiway(ft.view_at(tree, melons, [2]), GAIN)
    scores = dict(zip(found.features, found.scores, strict=True))
    assert [scores[name] for name in ("colour", "stem", "navel")] == near([0.322757] * 3)


@pytest.mark.parametrize(
    ("left_out", "expected"),
    [
        (10, (11 / 16, 0.439497, 0.650022, 0, 0.084939, 0.058396)),
        (None, (12 / 17, 0.413817, 0.650022, 0, 0.088806, 0.062686)),
    ],
)
def test_splitting_the_blurred_melons_on_touch(left_out, expected):
    melons = datasets.watermelon_2a()
    blurred = ft.view_at(ft.id3(melons), melons, [2])
    table = multiway_table(blurred.filter(blurred["id"] != left_out), "touch")
    known = table.sums[0]
    entropies = ft.entropy([known.sum(axis=0), *known])
    assert (known.sum() / table.weight, *entropies, GAIN(known), GAIN(table)[0]) == near(expected)


def test_tans_impurities():
    measures = (ft.gini, ft.entropy, ft.classification_error)
    assert [measure([1, 5]) for measure in measures] == near([0.277778, 0.650022, 1 / 6])
    assert [measure([3, 3]) for measure in measures] == near([0.5, 1, 0.5])


def test_tans_loans():
    loans = datasets.tan_loan()
    assert ft.gini(loans.summary.counts) == near(0.42)
    cuts = [65, 72.5, 80, 87.5, 92.5, 97.5, 110, 122.5, 172.5]
    found = ft.score(loans, GINI_GAIN, [ft.Threshold("annual_income", cut) for cut in cuts])
    expected = [0.4, 0.375, 0.342857, 0.416667, 0.4, 0.3, 0.342857, 0.375, 0.4]
    assert [ft.gini_index(each.table).item() for each in found] == near(expected)
    assert [0.42 - x for x in ft.binary(loans, GINI_GAIN).scores] == near([0.342857, 0.3, 0.3])
    assert ft.gini_index(multiway_table(loans, "marital_status")) == near([0.3])
    assert ft.cart(loans).predicate.feature == "marital_status"  # The earlier of the tied columns.


def test_tans_customers():
    customers = datasets.tan_customers()
    tables = [multiway_table(customers, n) for n in ("id", "gender", "shirt_size", "car_type")]
    assert [ft.gini_index(table).item() for table in tables] == near([0, 0.48, 0.491429, 0.1625])
    both = [measure(table).item() for table in tables[::3] for measure in (GAIN, ft.ratio(GAIN))]
    assert both == near([1, 0.231378, 0.620319, 0.407587])
    cars = {"Sports", "Family", "Luxury"}
    for alone, index in {"Sports": 0.166667, "Family": 0.46875, "Luxury": 0.3125}.items():
        (found,) = ft.score(
            customers, GINI_GAIN, [ft.Levels("car_type", [[alone], cars - {alone}])]
        )
        assert ft.gini_index(found.table) == near([index])


def chain(*counts):
    """A tree with these leaves, and one split fewer."""
    tree, *others = (ft.Leaf.from_counts(dict(zip("abc", c, strict=False))) for c in counts)
    for at, leaf in enumerate(others):
        tree = ft.Split(ft.Threshold("x", at), [tree, leaf])
    return tree


def test_tans_pessimistic_errors():
    large = chain((3, 1), (2, 1), (0, 2), (1, 2), (3, 1), (0, 5), (3, 0))
    small = chain((5, 2), (1, 4), (3, 0), (3, 6))
    for penalty, expected in {0.5: [0.3125, 0.333333], 1: [0.458333, 0.416667]}.items():
        assert [ft.estimate.pessimistic(penalty)(tree) for tree in (large, small)] == near(expected)


def test_tans_upper_bounds():
    bound, tree = ft.estimate.upper_bound(0.25), chain((3, 1), (2, 1))
    assert [bound(node) for node in (tree.leaf, *tree.children)] == near(
        [0.503106, 0.536807, 0.650095]
    )
    assert [7 * bound(tree.leaf), 7 * bound(tree)] == near([3.521740, 4.097513])
    assert ft.prune.upper_bound(0.25)(tree) == tree.leaf
    assert ft.estimate.upper_bound(0.5)(tree.leaf) == near(0.411152)  # One-sided 25%.


def test_description_lengths():
    tree = ft.id3(datasets.watermelon_2())
    stump = ft.id3(datasets.watermelon_2(), max_depth=1)
    assert [ft.estimate.mdl()(t) for t in (tree, stump)] == near([21.924813, 17.847351])

    def bits(leaves, errors, rows):
        # The errors are set outright: no real leaves could make 7 of them in 8 rows.
        shape = chain(*[(rows / leaves, 0, 0)] * leaves)
        first = ft.leaves(shape)[0]
        wrong = ft.Leaf(first.prediction, first.weight, errors, first.schema, first.counts)
        return ft.estimate.mdl(attributes=16)(ft.replace(shape, [0] * (leaves - 1), wrong))

    assert [bits(3, 7, 8), bits(5, 4, 8)] == near([33.754888, 35.924813])
    assert [bits(3, 7, 100), bits(5, 4, 100)] == near([59.261881, 50.500237])
