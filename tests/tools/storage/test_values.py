import enum
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from attrs import field, frozen

import functree as ft
from tests.tools.storage.trees import LEVELS, TREES, TYPES


def stump(predicate):
    return ft.Split(predicate, [ft.Leaf("a"), ft.Leaf("b")])


def again(tree, **types):
    return ft.loads(ft.dumps(tree, types=types), types=types)


@pytest.mark.parametrize("label", [*LEVELS, 1, "1", False, float("inf")], ids=repr)
def test_a_label_keeps_its_type(label):
    loaded = again(ft.Leaf.from_counts({label: 1}), **TYPES)
    assert repr(loaded.prediction) == repr(label)


@pytest.mark.parametrize("name", ["Ring", "is_odd", "hypot", "Colour"])
def test_an_unlisted_part_is_named_by_both_functions(name):
    fewer = {key: part for key, part in TYPES.items() if key != name}
    with pytest.raises(ft.ArgumentError, match=f"types=.*{name}"):
        ft.dumps(TREES["predicates"], types=fewer)
    with pytest.raises(ft.DataError, match=f"types=.*{name}"):
        ft.loads(ft.dumps(TREES["predicates"], types=TYPES), types=fewer)


def test_a_subclass_is_not_saved_as_its_base():
    class Lenient(ft.Threshold):
        pass

    class Grade(enum.StrEnum):
        A = "a"

    with pytest.raises(ft.ArgumentError, match="Lenient"):
        ft.dumps(stump(Lenient("x", 1)))
    with pytest.raises(ft.ArgumentError, match="Grade"):
        ft.dumps(ft.Leaf(Grade.A))
    assert type(again(stump(Lenient("x", 1)), Lenient=Lenient).predicate) is Lenient


class Tupled(NamedTuple):
    settings: object

    def __call__(self, view):
        return view["x"] > 0


@frozen
class Private:
    _settings: object

    __call__ = Tupled.__call__


class Plain:
    def __init__(self, settings):
        self.settings = settings

    __call__ = Tupled.__call__


@pytest.mark.parametrize("settings", [[1, (2,)], {"a": 1, 2: [3]}, frozenset("ab"), np.int64(3)])
def test_a_users_class_is_made_again_from_its_arguments(settings):
    for kind in (Tupled, Private):
        assert again(stump(kind(settings)), Kind=kind) == stump(kind(settings))
    assert again(stump(Plain(settings)), Kind=Plain).predicate.settings == settings


def test_a_class_that_cannot_be_made_again_is_refused_but_its_instance_can_be_listed():
    class Forgetful(Plain):
        def __init__(self, cut):
            self.settings = cut

    @frozen
    class Doubling:
        cut: float = field(converter=lambda cut: 2 * cut)
        __call__ = Tupled.__call__

    for part in (Forgetful(1), Doubling(1)):
        with pytest.raises(ft.ArgumentError, match="cannot be saved"):
            ft.dumps(stump(part), types={"Kind": type(part)})
        assert again(stump(part), part=part).predicate is part


def test_pandas_levels_are_saved_or_refused_but_never_rounded():
    assert again(ft.Leaf(pd.Timestamp("2020-01-01"))).prediction == pd.Timestamp("2020-01-01")
    with pytest.raises(ft.ArgumentError, match="Timestamp"):
        ft.dumps(ft.Leaf(pd.Timestamp(1)))
    binned = ft.cart(ft.dataset(pd.DataFrame({"x": pd.cut([1, 2, 3, 4], 2)}), [0, 0, 1, 1]))
    assert again(binned, Interval=pd.Interval) == binned


@pytest.mark.parametrize("types", [[Plain], {1: Plain}, {"ft.Threshold": Plain}])
def test_types_must_be_a_mapping_of_new_names(types):
    with pytest.raises(ft.ArgumentError, match="types must map"):
        ft.dumps(ft.Leaf(1), types=types)


@pytest.mark.parametrize("level", ["caf\udce9", "\ud800", "\\\udc00\ud800"])
def test_a_lone_surrogate_is_escaped(level):
    tree = ft.cart(ft.dataset({level: [level, "é"]}, [level, "é"]))
    saved = ft.dumps(tree).encode("utf-8")
    assert ft.loads(saved) == tree
    assert "é".encode() in saved
