"""A claim speaks only for the class or the function that made it."""

from functools import wraps

import pytest
from attrs import frozen

import functree as ft
from functree.core.claims import Claim, Declaring, claim_of, declare, overrides


class Base(Declaring):
    quick = Claim(True, survives=["describe"])
    doubled = Claim(property(lambda self: 2 * self.setting))
    setting = 1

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
def test_an_unforeseen_override_loses_every_claim(name):
    sub = overriding(Base, name)
    assert overrides(sub, Base) == {name}
    assert sub().quick is None
    assert sub().doubled is None
    assert Base().quick is True


def test_a_claim_survives_only_what_it_names():
    sub = overriding(Base, "describe")()
    assert sub.quick is True
    assert sub.doubled is None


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
    assert overriding(Again, "describe")().quick is True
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
    ("base", "arguments", "claim", "survived", "fatal"),
    [
        (ft.gain, [ft.gini], "convex", "scale", "score"),
        (ft.gain, [ft.gini], "sealed", "task", "scale"),
        (ft.gain, [ft.gini], "ignores_absent", "task", "score"),
        (ft.tsallis, [1.5], "of_proportions", "formula", "__call__"),
        (ft.stop.min_leaf, [2], "kernel_form", "vetoes", "before"),
        (ft.stop.min_leaf, [2], "sealed", "before", "vetoes"),
        (ft.Mean, [], "statistics_kind", "fit", "statistics"),
        (ft.Mean, [], "follows_from_sums", "answer", "outcomes"),
        (ft.Mean, [], "loss_name", "fit", "losses"),
        (ft.Majority, [], "follows_from_sums", "decide", "from_counts"),
        (ft.Majority, [], "loss_name", "losses", "cost"),
        (ft.targets.Summed, [], "follows_from_sums", "values", "fit"),
        (ft.Threshold, ["x", 1.0], "exact_cut", "describe", "__call__"),
    ],
)
def test_built_in_claims_survive_what_the_manual_says(base, arguments, claim, survived, fatal):
    assert claim_of(overriding(base, survived)(*arguments), claim)
    assert claim_of(overriding(base, fatal)(*arguments), claim) is None
