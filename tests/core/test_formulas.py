import numpy as np
import pytest

import functree as ft
from functree.core.formulas import input_names

SUM = ft.Formula("+", ["b", 0])


def test_inputs_are_named_once_each_and_in_order():
    assert input_names(("b", "a", "b")) == ("b", "a")
    assert input_names((SUM,)) == ("b", 0)
    assert input_names(("a", ft.Formula("*", [SUM, "a"]), "c")) == ("a", "b", 0, "c")


def test_a_formula_prints_as_it_is_written():
    assert str(ft.Formula(np.hypot, [SUM, "a"])) == "hypot((b + x[0]), a)"
    assert [str(each) for each in ft.pairwise("ab", "-/")] == ["a - b", "a / b", "b / a"]


def test_a_formula_must_fit_its_inputs_and_the_rows():
    with pytest.raises(ft.ArgumentError, match="number of inputs"):
        ft.Formula("+", "abc")
    with pytest.raises(ft.PartError, match="one number for each row"):
        ft.datasets.weather()[ft.Formula(np.mean, ["humidity"])]
