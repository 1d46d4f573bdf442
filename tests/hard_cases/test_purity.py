"""A rare class keeps its digits beside a share that rounds to 1."""

from decimal import Decimal, localcontext

import numpy as np
import pytest

import functree as ft

X = np.arange(400.0)
DEFINITIONS = {
    ft.gini: lambda p: 1 - sum(x * x for x in p),
    ft.entropy: lambda p: -sum(x * x.ln() for x in p) / Decimal(2).ln(),
    ft.classification_error: lambda p: 1 - max(p),
    ft.tsallis(0.5): lambda p: 2 * (sum(x.sqrt() for x in p) - 1),
    ft.tsallis(1): lambda p: -sum(x * x.ln() for x in p),
    ft.tsallis(3): lambda p: (1 - sum(x**3 for x in p)) / 2,
}
CRITERIA = [
    *map(ft.gain, DEFINITIONS),
    ft.ratio(ft.gain(ft.entropy)),
    ft.twoing(),
    ft.hellinger(),
    ft.chi_square(),
    ft.cost_sensitive(1 - np.eye(3)),
]


@pytest.mark.parametrize("impurity", DEFINITIONS)
@pytest.mark.parametrize("rare", [0.9, 1e-8, 1e-13, 3e-16, 1e-17, 1e-40])
def test_an_impurity_agrees_with_its_definition_in_eighty_digits(impurity, rare):
    counts = [rare / 3, 1, rare]
    with localcontext(prec=80):
        exact = DEFINITIONS[impurity]([Decimal(x) / sum(map(Decimal, counts)) for x in counts])
    assert impurity(counts) == pytest.approx(float(exact), rel=1e-12, abs=0)


@pytest.mark.parametrize("criterion", CRITERIA, ids=repr)
@pytest.mark.parametrize("light", [1e-15, 1e-17, 1e-100])
def test_a_light_class_is_cut_off_in_one_split(criterion, light):
    data = ft.dataset({"x": X}, (X >= 300) * 1, weights=light ** (X >= 300), classes=[0, 1, 2])
    tree = ft.cart(data, criterion=criterion)
    assert (tree.size, tree.predicate.value) == (3, 299.5)


@pytest.mark.parametrize("criterion", [ft.gain(ft.variance), ft.absolute_error()], ids=repr)
@pytest.mark.parametrize("y", [X >= 300, X < 300])
def test_so_are_light_rows_of_another_value(criterion, y):
    tree = ft.cart(ft.dataset({"x": X}, y * 1.0, weights=1e-17 ** (X >= 300)), criterion=criterion)
    assert (tree.size, tree.predicate.value) == (3, 299.5)
