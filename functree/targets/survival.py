"""Targets for censored times."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from functree.core.common import TOLERANCE, Bools, Floats, Ints, add_by_bin, lazy, weighted_sum
from functree.core.errors import ArgumentError, DataError, PartError, check_number, some
from functree.core.protocols import Target
from functree.core.target_form import built_in
from functree.core.view import View, check_view
from functree.targets.medians import AT_MOST_HALF, BELOW_HALF, mixture_medians
from functree.targets.numbers import Mean, mean, moments


def as_times(times: ArrayLike) -> Floats:
    """Require numbers, none of them NaN."""
    try:
        found = np.asarray(times)
    except ValueError:
        found = np.array(None)
    if found.dtype.kind not in "iuf" or np.isnan(found).any():
        raise ArgumentError(f"Times must be numbers, not {some([times])}.")
    return found.astype(float, copy=False)


def _floats(values: Iterable[float]) -> tuple[float, ...]:
    found = np.asarray(values)
    if found.ndim == 1 and found.dtype.kind in "iuf":
        numbers = tuple(found.astype(float, copy=False).tolist())
        if all(map(math.isfinite, numbers)):
            return numbers
    raise ArgumentError(f"A curve takes lists of finite numbers, not {some([values])}.")


def _check_steps(times: Sequence[float], heights: Sequence[float]) -> None:
    rising = all(map(operator.lt, times, times[1:]))
    if len(times) != len(heights) or not rising or (times and times[0] < 0):
        raise ArgumentError(
            f"A curve needs rising times from 0 on, one for each of its {len(heights)} steps, not "
            f"({some(times)})."
        )


@frozen(repr=False)
class Curve:
    """A survival curve: it is 1 at first, and from `times[i]` on it is `survival[i]`.

    - `times`: the times of its steps, in rising order.
    - `survival`: its height after each step.
    - `end`: the last time at which a row was seen. By default, it is that of the last step.

    >>> curve = ft.targets.Curve([2, 5], [0.75, 0.25])
    >>> curve.at([1, 2, 9]), curve.median, curve.area(6)
    (array([1.  , 0.75, 0.25]), 5.0, 4.5)
    """

    times: tuple[float, ...] = field(converter=_floats)
    survival: tuple[float, ...] = field(converter=_floats)
    end: float = field(kw_only=True)

    @end.default
    def _last_step(self) -> float:
        return self.times[-1] if self.times else 0.0

    def __attrs_post_init__(self) -> None:
        _check_steps(self.times, self.survival)
        if not all(map(operator.ge, (1.0, *self.survival), (*self.survival, 0.0))):
            raise ArgumentError(f"A curve falls from 1 towards 0, unlike ({some(self.survival)}).")
        check_number("The end of a curve", self.end, self._last_step(), below=True)

    def at(self, times: ArrayLike) -> Floats:
        """The chance of lasting beyond each of these times."""
        steps = np.searchsorted(self.times, as_times(times), "right")
        return np.array([1.0, *self.survival]).take(steps)

    @property
    def median(self) -> float:
        """The first time at which the curve is a half or less, or infinity if there is none.

        Where the curve rests at a half, to within rounding error, this is the middle of that flat
        stretch, as in R.
        """
        arrives = self._first_time_at_or_below(AT_MOST_HALF)
        leaves = min(self._first_time_at_or_below(BELOW_HALF), self.end)
        return (arrives + leaves) / 2

    def _first_time_at_or_below(self, level: float) -> float:
        steps = zip(self.times, self.survival, strict=True)
        return next((time for time, height in steps if height <= level), math.inf)

    def area(self, horizon: float) -> float:
        """The area under the curve up to a time: how much of that span a row can expect to last."""
        check_number("horizon", horizon, below=True)
        widths = np.diff(np.minimum([0, *self.times, horizon], horizon))
        return weighted_sum(widths, np.array([1.0, *self.survival]))

    def __repr__(self) -> str:
        return f"<Curve with median {self.median:g}>"


def _trusted_curve(times: Floats, survival: Floats, end: float) -> Curve:
    """Make a curve that is known to be valid. The checks would take longer than finding it did."""
    curve = object.__new__(Curve)
    object.__setattr__(curve, "times", tuple(times.tolist()))
    object.__setattr__(curve, "survival", tuple(survival.tolist()))
    object.__setattr__(curve, "end", end)
    return curve


class RiskSets(NamedTuple):
    """Sums at each of some rows' times. Where times are equal, the first of them has the sums.

    - `times`: the times in rising order. Repeats are kept, as finding them would take longer.
    - `places`: where each row's time first stands in `times`.
    - `events`: the weight of the events at each place.
    - `at_risk`: the weight of the rows whose place is this one or later.
    """

    times: Floats
    places: Ints
    events: Floats
    at_risk: Floats


def risk_sets(times: Floats, events: Bools, weights: Floats) -> RiskSets:
    """Add up the events, and the rows at risk, at each time."""
    ordered = times.copy()
    ordered.sort()
    places = ordered.searchsorted(times)
    at_risk = np.add.accumulate(add_by_bin(places, weights)[::-1])[::-1]
    return RiskSets(ordered[: len(at_risk)], places, add_by_bin(places, weights * events), at_risk)


def check_censored(view: View) -> None:
    """Require a view of censored times."""
    check_view("view", view)
    if view.schema.task != "survival":
        task = view.schema.task
        raise DataError(f"This needs censored times, not {task}; pass event= to dataset.")


def medians_of_blends(
    values: Sequence[Any], rows: Ints, which: Ints, shares: Floats, size: int
) -> Floats:
    """`KaplanMeier`'s `answer(blend(...))` for many rows at once: see `mixture_medians`."""
    return mixture_medians([curve_of(value) for value in values], rows, which, shares, size)


@built_in("curve", "medians")
@frozen
class KaplanMeier(Target):
    """The survival target: a leaf holds the product over times of (1 - events / at risk).

    `predict` gives the curve's median. Criteria see the moments of the node's log-rank scores.
    It has no loss, since a fair one must know how rows are censored: see `ft.survival.Brier`.

    >>> data = ft.dataset({"x": [1, 1, 1, 1], "e": [1, 0, 1, 1]}, [2, 3, 5, 8], event="e")
    >>> ft.cart(data).prediction.survival
    (0.75, 0.375, 0.0)
    """

    task: ClassVar[str] = "survival"
    statistics_kind: ClassVar[Any] = "moments"
    instead_of_loss: ClassVar[str] = (
        "Grow on data.as_root(ft.survival.Brier.of(data)), which has one."
    )

    def fit(self, view: View) -> Any:
        if not len(view):
            raise DataError("A survival curve needs rows, and this view has none.")
        times, _, events, at_risk = risk_sets(view.y, view.events, view.weights)
        survival = np.multiply.accumulate((at_risk - events) / at_risk)
        steps = events.nonzero()[0]
        return _trusted_curve(times[steps], survival[steps], end=times.item(-1))

    def statistics(self, view: View) -> Floats:
        _, places, events, at_risk = risk_sets(view.y, view.events, view.weights)
        hazards = np.add.accumulate(events / at_risk)
        scores = hazards[places] - view.events
        return moments(scores - mean(scores, view), view.weights)

    def is_pure(self, view: View) -> bool:
        """Whether no row is known to have outlasted an event, so that none can be compared."""
        times = view.y
        event_times = times[view.events]
        if not len(event_times):
            return True
        first_event = event_times[event_times.argmin()]
        if times[times.argmax()] > first_event:
            return False
        return first_event not in times[~view.events]

    def answer(self, prediction: Any) -> Any:
        return curve_of(prediction).median

    def blend(self, predictions: Sequence[Any], shares: Sequence[float]) -> Any:
        curves = list(map(curve_of, predictions))
        times = np.unique(np.concatenate([curve.times for curve in curves]))
        # One sum at a time keeps the memory of a forest's blend to that of one curve.
        total = sum(share * curve.at(times) for curve, share in zip(curves, shares, strict=True))
        survival = np.minimum(total / sum(shares), 1)
        return Curve(times, survival, end=max(curve.end for curve in curves))


def curve_of(prediction: Any) -> Curve:
    """Require that a leaf holds a survival curve."""
    if not isinstance(prediction, Curve):
        raise PartError(
            f"This needs survival curves, but a leaf holds {some([prediction])}. Grow on a dataset "
            "with event=, or refit with target=ft.targets.KaplanMeier()."
        )
    return prediction


@built_in("brier")
@frozen(slots=False, getstate_setstate=True, repr=False)
class Brier(KaplanMeier):
    """Kaplan-Meier leaves with a loss: the Brier score, averaged over the times up to `horizon`.

    At time t a row loses (1 - S(t))^2 / G(t) if it is still there, S(t)^2 / G(T-) if its event came
    at T <= t, and nothing once it is censored (Graf and others, 1999). G is `censoring`, the chance
    of not yet being censored. That is fair if censoring does not depend on the features.
    `Brier.of(view)` estimates G.

    >>> data = ft.dataset({"x": [1, 2, 3, 4], "e": [1, 0, 1, 1]}, [2, 3, 5, 8], event="e")
    >>> tree = ft.cart(data, target=ft.survival.Brier.of(data))
    >>> tree.loss, ft.importances(tree)
    (0.6328125, {'x': 1.0})
    """

    censoring: Curve
    horizon: float

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.censoring, Curve):
            raise ArgumentError("Brier takes a curve of censoring; make it with Brier.of(data).")
        check_number("horizon", self.horizon, above=True, below=True)
        _, followed, _ = self._steps
        if not followed.all():
            raise ArgumentError(f"No row is followed up to the horizon {self.horizon:g}; lower it.")

    @classmethod
    def of(cls, view: View, *, horizon: float | None = None) -> Self:
        """Estimate G from `view`. By default, `horizon` is when 90% of its weight has left."""
        check_censored(view)
        times, _, censored, at_risk = risk_sets(view.y, ~view.events, view.weights)
        later = np.append(at_risk[1:], 0)
        if horizon is None:
            few_remain = later <= 0.1 * view.weight * (1 + TOLERANCE)
            horizon = times.item(few_remain.argmax())
            if not horizon:
                raise DataError("Nine tenths of these times are 0, so pass Brier a horizon.")
        # An event comes before a censoring at the same time, so it is not at risk of one.
        steps = censored > 0
        followed = (later[steps] / (later + censored)[steps]).cumprod()
        return cls(Curve(times[steps], followed), horizon)

    def losses(self, prediction: Any, view: View) -> Floats:
        curve = curve_of(prediction)
        knots, followed, clock = self._steps
        times = np.minimum(view.y, self.horizon)
        steps = np.minimum([0, *curve.times, self.horizon], self.horizon)
        heights = np.array([1.0, *curve.survival])
        # On a clock that runs at the rate 1 / G, both parts are integrals of the curve's steps.
        before = _integral(
            np.interp(steps, knots, clock), (1 - heights) ** 2, np.interp(times, knots, clock)
        )
        after = _integral(-steps[::-1], heights[::-1] ** 2, -times)
        seen = followed.take(knots[1:].searchsorted(times))
        losses: Floats = (before + view.events * after / seen) / self.horizon
        return losses

    @lazy
    def _steps(self) -> tuple[Floats, Floats, Floats]:
        """The ends of G's flat stretches, its height on each, and the integral of 1 / G so far."""
        knots = np.array([0, *(x for x in self.censoring.times if x < self.horizon), self.horizon])
        followed = np.array([1.0, *self.censoring.survival[: len(knots) - 2]])
        spans = np.diff(knots) / np.where(followed > 0, followed, 1)
        return knots, followed, np.append(0, spans.cumsum())

    def __repr__(self) -> str:
        return f"<Brier up to {self.horizon:g}>"


def _integral(knots: Floats, heights: Floats, ends: Floats) -> Floats:
    """The area under a step function, from its first knot to each of `ends`."""
    areas: Floats = np.interp(ends, knots, np.append(0, (heights * np.diff(knots)).cumsum()))
    return areas


@built_in("outcomes", "mean")
@frozen(slots=False, getstate_setstate=True, repr=False)
class LogRankScores(Mean):
    """Censored times as a regression on H(time) - event, for one fixed cumulative hazard H.

    A leaf gives the mean score, which is higher where rows last longer. `ctree` grows on these.
    H is `hazards[i]` from `times[i]` on, and `LogRankScores.of(view)` estimates it.

    >>> data = ft.dataset({"x": [1, 2, 3, 4], "e": [1, 0, 1, 1]}, [2, 3, 5, 8], event="e")
    >>> ft.survival.LogRankScores.of(data).outcomes(data)
    array([-0.75,  0.25, -0.25,  0.75])
    """

    task: ClassVar[str] = "survival"
    times: tuple[float, ...] = field(converter=_floats)
    hazards: tuple[float, ...] = field(converter=_floats)

    def __attrs_post_init__(self) -> None:
        _check_steps(self.times, self.hazards)

    @classmethod
    def of(cls, view: View) -> Self:
        """H is the running sum of events / at risk. As in partykit, it counts rows, not weight."""
        check_censored(view)
        times, _, events, at_risk = risk_sets(view.y, view.events, np.ones(len(view)))
        return cls(times[events > 0], (events / at_risk).cumsum()[events > 0])

    def outcomes(self, view: View) -> Floats:
        times, hazards = self._arrays
        scores: Floats = hazards.take(times.searchsorted(view.y, "right")) - view.events
        return scores

    @lazy
    def _arrays(self) -> tuple[Floats, Floats]:
        return np.array(self.times), np.array([0.0, *self.hazards])

    def __repr__(self) -> str:
        return f"<LogRankScores of {len(self.times)} event times>"
