"""Which measures `compare` reports."""

import time
from functools import partial

import numpy as np
import pytest

import functree as ft
from tests.helpers import noisy

NUMBERS = noisy(40, classes=0)
LABELS = noisy(40)
stump = partial(ft.cart, max_depth=1)
median = partial(stump, criterion=ft.absolute_error())


def errors(learners, view):
    return ft.compare(dict(enumerate(learners)), {"a": view}, folds=2)["error"]


def each_alone(learners, view, metric=None):
    return tuple(ft.cross_validate(x, view, folds=2, metric=metric).error for x in learners)


class Pinball(ft.targets.Target):
    """A plain class, whose instances are never equal."""

    def __init__(self, level):
        self.level = level

    def statistics(self, view):
        return ft.Mean().statistics(view)

    def fit(self, view):
        return float(np.quantile(view.y, self.level))

    def losses(self, prediction, view):
        return (view.y - prediction) * (self.level - (view.y < prediction))


class Highest(Pinball):
    losses = ft.targets.Target.losses


def quantile(level, kind=Pinball):
    return lambda view: stump(view, target=kind(level), impurity=ft.variance)


def costly(cost):
    return partial(stump, target=ft.Costs([[0, 1], [cost, 0]]))


@pytest.mark.parametrize(
    ("learners", "view", "measure"),
    [
        ([stump, median], NUMBERS, ft.squared_error),
        ([quantile(0.2), quantile(0.8)], NUMBERS, ft.squared_error),
        ([stump, quantile(1, Highest)], NUMBERS, ft.squared_error),
        ([costly(2), costly(9)], LABELS, ft.error),
    ],
)
def test_learners_whose_losses_differ_are_measured_by_the_views(learners, view, measure):
    assert errors(learners, view) == each_alone(learners, view, measure)


@pytest.mark.parametrize(
    ("learners", "view", "usual"),
    [
        ([median], NUMBERS, ft.squared_error),
        ([median, partial(median, max_depth=2)], NUMBERS, ft.squared_error),
        ([quantile(0.8), quantile(0.8)], NUMBERS, ft.squared_error),
        ([costly(9), costly(9)], LABELS, ft.error),
    ],
)
def test_learners_that_share_a_loss_are_measured_by_it(learners, view, usual):
    assert errors(learners, view) == each_alone(learners, view) != each_alone(learners, view, usual)


def test_the_views_own_target_gives_the_loss():
    learners = [partial(stump, target=ft.Mean()), stump]

    def absolute(model, view):
        return np.mean(abs(ft.predict(model, view) - view.y))

    view = NUMBERS.as_root(ft.Median())
    assert errors(learners, view) == pytest.approx(each_alone(learners, view, absolute))


def test_a_shared_target_without_a_loss_is_refused():
    with pytest.raises(ft.PartError, match="Highest has none"):
        errors([quantile(1, Highest)] * 2, NUMBERS)


def test_the_report_names_its_measure():
    run = partial(ft.compare, folds=2)
    assert run({"a": stump, "b": median}, {"n": NUMBERS}).measure == "squared error"
    assert run({"a": stump}, {"l": LABELS}, metric=ft.auc, by_fold=True).measure == "auc"
    mixed = run({"a": stump}, {"n": NUMBERS, "l": LABELS})
    assert mixed.measure == "squared error for n; error for l"


def test_a_given_measure_is_reported_under_its_name():
    report = ft.compare({"a": stump}, {"l": LABELS}, folds=2, metric=partial(ft.auc))
    assert list(report)[2:4] == ["auc", "auc_sd"]
    result = ft.cross_validate(stump, LABELS, folds=2, metric=ft.auc)
    assert str(result).startswith("auc 0.")
    assert ">auc<" in result._repr_html_()


def test_several_measures_come_from_one_fit():
    fits = []
    metric = {"loss": ft.log_loss, "auc": ft.auc}
    learners = {"stump": lambda view: fits.append(view) or stump(view)}
    report = ft.compare(learners, {"a": LABELS}, folds=3, metric=metric)
    assert len(fits) == 3
    assert list(report)[2:] == ["loss", "loss_sd", "auc", "auc_sd", "leaves", "leaves_sd"]
    for name, each in metric.items():
        alone = ft.cross_validate(stump, LABELS, folds=3, metric=each)
        assert (*report[name], *report[f"{name}_sd"]) == (alone.error, alone.error_sd)


def test_seconds_is_the_mean_time_of_a_fit_alone(monkeypatch):
    ticks = []
    monkeypatch.setattr(time, "perf_counter", lambda: sum(ticks))
    learners = {"slow": lambda view: ticks.append(3) or stump(view), "quick": stump}
    run = partial(ft.compare, learners, {"a": LABELS}, metric=lambda *_: ticks.append(9) or 0)
    report = run(seconds=True)
    assert report.pop("seconds") == (3, 0)
    assert report == run()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": {}}, "not empty"),
        ({"metric": {"a": "auc"}}, r"metric\['a'\] must be a function"),
        ({"metric": {"leaves": ft.auc}}, "cannot be named 'leaves'"),
        ({"metric": {"a": ft.auc, "b": ft.error}, "by_fold": True}, "room for one measure"),
        ({"seconds": True, "by_fold": True}, "no seconds"),
        ({"seconds": "yes"}, "seconds must be"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.compare({"stump": stump}, {"a": LABELS}, **options)


def test_a_cross_validation_shows_its_spread_in_a_notebook():
    page = ft.CrossValidation((0.1, 0.3), (4, 6), (1.0, 1.0))._repr_html_()
    assert all(text in page for text in ("Over 2 folds", ">0.200<", ">0.141<", ">6.00<"))
