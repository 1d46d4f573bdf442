"""A claim speaks only for the class or the function that made it."""

from functools import wraps

import pytest
from attrs import frozen

import functree as ft
from functree.core.claims import Claim, Declaring, claim_of, declare, overrides


class Claiming(Declaring):
    quick = Claim(True)
    doubled = Claim()


class Base(Claiming):
    quick = True
    setting = 1

    @property
    def doubled(self):
        return 2 * self.setting

    @classmethod
    def of(cls):
        return cls()

    def work(self):
        return 0

    def describe(self):
        return "base"

    def _helper(self):
        return 0

    def __call__(self):
        return self.work()

    @property
    def size(self):
        return 0


def overriding(base, name):
    """A subclass whose method or property of this name only calls the inherited one."""
    inherited = getattr(base, name)
    if isinstance(inherited, property):
        return type("Sub", (base,), {name: property(inherited.fget)})
    return type("Sub", (base,), {name: lambda *arguments: inherited(*arguments)})


@pytest.mark.parametrize("name", ["work", "_helper", "__call__", "size"])
def test_an_override_loses_every_claim(name):
    sub = overriding(Base, name)
    assert overrides(sub, Base) == {name}
    assert sub().quick is None
    assert sub().doubled is None
    assert Base().quick is True


def test_a_method_that_is_assigned_later_is_an_override():
    class Sub(Base):
        pass

    class Lower(Sub):
        pass

    part = Lower()
    assert part.quick is True
    Sub.work = lambda self: 1
    assert part.quick is None
    del Sub.work
    assert part.quick is True


def test_settings_printing_and_new_methods_lose_nothing():
    class Sub(Base):
        setting = 4

        def __repr__(self):
            return "sub"

        def extra(self):
            return 1

    assert Sub().quick is True
    assert Sub().doubled == 8


def test_a_lost_claim_stays_lost_further_down():
    class Lower(overriding(Base, "work")):
        pass

    assert Lower().quick is None


def test_a_claim_that_is_made_again_holds_until_the_next_override():
    class Again(Base):
        quick = True

        def work(self):
            return 1

    assert Again().quick is True
    assert overriding(Again, "work")().quick is None


def test_a_mixin_overrides_too():
    class Mixin:
        def work(self):
            return 1

    class Before(Mixin, Base):
        pass

    class Behind(Base, Mixin):
        pass

    assert Before().quick is None
    assert Behind().quick is True


def test_the_rules_hold_for_classes_that_attrs_rebuilds():
    @frozen
    class Kept(Base):
        setting: int = 3

    @frozen
    class Lost(Base):
        def work(self):
            return 1

    assert Kept().doubled == 6
    assert Lost().quick is None


@declare(quick=True)
def declared():
    return 0


@pytest.mark.parametrize("part", [declared, Base()], ids=["function", "object"])
def test_a_wrapper_gains_no_claim_but_may_make_one(part):
    def wrap():
        return wraps(part)(lambda: part())

    assert claim_of(part, "quick") is True
    assert claim_of(part, "other") is None
    assert claim_of(wrap(), "quick") is None
    assert claim_of(declare(quick=True)(wrap()), "quick") is True


def test_a_wrapper_of_a_declared_wrapper_gains_no_claim():
    inner = declare(quick=True)(wraps(declared)(lambda: 1))
    assert claim_of(wraps(inner)(lambda: 2), "quick") is None


def test_a_wrapped_impurity_is_called():
    @wraps(ft.gini)
    def upside_down(p):
        return -ft.gini(p)

    data = ft.datasets.weather()
    wrapped = ft.cart(data, impurity=upside_down)
    assert wrapped == ft.cart(data, impurity=lambda p: -ft.gini(p))
    assert wrapped != ft.cart(data)


@pytest.mark.parametrize(
    ("base", "arguments", "claim", "method"),
    [
        (ft.gain, [ft.gini], "convex", "score"),
        (ft.gain, [ft.gini], "sealed", "scale"),
        (ft.gain, [ft.gini], "ignores_absent", "score"),
        (ft.tsallis, [1.5], "concave", "of_proportions"),
        (ft.stop.min_leaf, [2], "kernel_form", "before"),
        (ft.stop.min_leaf, [2], "sealed", "vetoes"),
        (ft.Threshold, ["x", 1.0], "exact_cut", "__call__"),
        (ft.Threshold, ["x", 1.0], "is_standard", "describe"),
    ],
)
def test_a_built_in_claim_is_inherited_until_an_override(base, arguments, claim, method):
    assert claim_of(type("Same", (base,), {})(*arguments), claim)
    assert not claim_of(overriding(base, method)(*arguments), claim)
