"""What is asked of a kind of part, and the search for an example that breaks it.

A new law is a function and its name in a module's `LAWS`. A new checker is a module of laws with a
`Contract`, and a function that hands `Contract.verify` a part and a strategy of named values.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import count

from attrs import define, field, frozen

from functree.core.errors import ArgumentError, check_callable, check_number, part_name, some, warn
from functree.testing.engine import Examples, explore
from functree.testing.examples import Example, assignments
from functree.testing.trial import (
    SKIPS,
    Counterexample,
    Law,
    Subject,
    Trial,
    alone,
    lacking_column,
    quietly,
)

# A part that is excused from one of these may well grow another tree when it is compiled.
_ASSUMED_BY_THE_ENGINE = {
    "convex_shortcuts_are_exact",
    "declares_truly",
    "deterministic",
    "indifferent_to_rounding",
    "indifferent_to_row_order",
    "same_alone_as_in_batch",
}


@frozen
class Contract:
    """The laws of one kind of part.

    - `laws`: to break one is an error.
    - `advice`: laws that a sound part may break on purpose, so to break one is a warning.
    - `moot`: those of either sort that do not apply this time.
    - `on_request`: laws that apply only through `also`, but that are no error to waive.
    - `at_work`: a condition, written as a law is, that an example gives the part something to do.
      `idle` says in words what happens otherwise.
    """

    kind: str
    laws: Sequence[Law]
    advice: Sequence[Law] = ()
    moot: Sequence[Law] = ()
    on_request: Sequence[Law] = ()
    at_work: Law = lambda part: True
    idle: str = ""

    def verify(
        self,
        part: object,
        cases: Examples,
        waive: Collection[str],
        also: Iterable[Law],
        examples: int,
        seed: int,
        *,
        needs: tuple[str, ...] = (),
        never_idle: bool = False,
    ) -> None:
        """Raise an `AssertionError` for the earliest law that is broken, and warn of a weak pass.

        With `needs`, the part is made from those values of each example. With `never_idle`, it is
        an error if no example puts the part to work.
        """
        __tracebackhide__ = True
        check_number("examples", examples, 1, whole=True)
        check_number("seed", seed, whole=True)
        laws, advice = self._chosen(waive, also)
        survey = _Survey(Subject(self.kind, part, needs), laws, advice, self.at_work, examples)
        with alone():
            with quietly():
                survey.run(cases, seed)
            self._report(survey, cases, never_idle)

    def _report(self, survey: "_Survey", cases: Examples, never_idle: bool) -> None:
        __tracebackhide__ = True
        broken = [trial for trial in survey.trials if trial in survey.broken]
        if faults := [trial for trial in broken if trial.law in survey.laws]:
            raise self._failure(survey, faults, cases)
        for trial in broken:
            remark = f"If it is meant to, pass waive=[{part_name(trial.law)!r}]."
            warn(trial.report(survey.smallest(trial, cases), remark))
        if never_idle and not survey.worked:
            raise AssertionError(self._weak_pass(survey))
        if survey.wanting():
            warn(self._weak_pass(survey))

    def _failure(self, survey: "_Survey", faults: list[Trial], cases: Examples) -> AssertionError:
        """The report on the first of the broken laws."""
        first, *later = faults
        if column := lacking_column(survey.broken[first].error):
            return AssertionError(
                f"{survey.subject} cannot be checked, since the examples have no column {column}. "
                "Pass data=, with a view of your own that has it, or a strategy such as "
                f"strategies.views(extras=[{column}])."
            )
        # If the part raises under the later laws too, that is no news.
        refuted = [x for x in later if isinstance(survey.broken[x].error, AssertionError)]
        names = ", ".join(part_name(trial.law) for trial in refuted)
        found = survey.smallest(first, cases)
        failure = AssertionError(first.report(found, f"It also breaks {names}." if names else ""))
        failure.__cause__ = None if isinstance(found.error, AssertionError) else found.error
        return failure

    def _chosen(self, waive: Collection[str], also: Iterable[Law]) -> tuple[list[Law], list[Law]]:
        """The laws and the advice, less what is waived. Advice that is asked for is law."""
        if isinstance(waive, str) or not isinstance(waive, Collection):
            raise ArgumentError(f"waive takes a list of names: waive=[{part_name(waive)}].")
        if not isinstance(also, Iterable):
            raise ArgumentError(f"also takes a list of laws: also=[{part_name(also)}].")
        also = list(also)
        laws = [*self.laws, *also]
        for law in laws:
            check_callable("A law", law)
        names = [part_name(law) for law in (*laws, *self.advice)]
        idle = set(map(part_name, self.on_request)) - set(names)
        waive = [name for name in waive if name not in idle]
        if unknown := [name for name in waive if name not in names]:
            raise ArgumentError(
                f"There is no law {some(unknown)} to waive, only {some(names, 20)}."
            )
        if set(waive) >= set(map(part_name, laws)):
            raise ArgumentError("Every law is waived, so there is nothing to check.")
        gone = {*waive, *map(part_name, self.moot)}
        if _ASSUMED_BY_THE_ENGINE & gone:
            gone |= {"same_tree_when_compiled"} - set(map(part_name, also))
        advice = [law for law in self.advice if law not in laws and part_name(law) not in gone]
        return [law for law in laws if part_name(law) not in gone], advice

    def _weak_pass(self, survey: "_Survey") -> str:
        drawn = len(survey.seen)
        if survey.worked < survey.enough:
            what = f"{self.idle} in {drawn - survey.worked} of {drawn} examples, so its laws were"
        else:
            counts = [f"{part_name(x.law)} on {survey.held[x]}" for x in survey.wanting()]
            what = f"faced {' and '.join(counts)} of {drawn} examples, skipping the rest, so it was"
        return (
            f"{survey.subject} {what} hardly put to the test. "
            "If it needs certain rows, pass them as data=."
        )


@define
class _Survey:
    """Puts each example to every law, and draws more for the laws that too few exercised."""

    subject: Subject
    laws: Sequence[Law]
    advice: Sequence[Law]
    at_work: Law
    examples: int
    trials: list[Trial] = field(factory=list)
    seen: set[str] = field(factory=set)
    worked: int = 0
    held: Counter[Trial] = field(factory=Counter)
    broken: dict[Trial, Counterexample] = field(factory=dict)
    seed: str = ""

    @property
    def enough(self) -> int:
        """How many examples must exercise a law: a fifth of those asked for, or that there are."""
        return math.ceil(min(self.examples, len(self.seen)) / 5)

    def wanting(self) -> list[Trial]:
        """The laws that are unbroken, but that too few examples have exercised."""
        return [x for x in self.trials if x not in self.broken and self.held[x] < self.enough]

    def run(self, cases: Examples, seed: int) -> None:
        for attempt in count():
            before = len(self.seen)
            self.seed = f"{seed}.{attempt}"
            explore(cases, self.seed, self._visit)
            if len(self.seen) == before or not self._open():
                break
        if not self.seen:
            raise ArgumentError("The strategy gave no example: it filters out or draws too much.")

    def smallest(self, trial: Trial, cases: Examples) -> Counterexample:
        with quietly():
            return trial.smallest(self.broken[trial], cases)

    def _open(self) -> list[Trial]:
        """The laws that the next example is for."""
        drawn = len(self.seen)
        fault = next((at for at, x in enumerate(self.trials) if x in self.broken), math.inf)
        if fault < len(self.laws) and drawn > self.examples // 4:
            # The earliest broken law is reported, so a glance is enough for those after it.
            return self.trials[: int(fault)] if drawn < self.examples else []
        if drawn < self.examples:
            return [trial for trial in self.trials if trial not in self.broken]
        return self.wanting() if drawn < 2 * self.examples + 40 else []

    def _visit(self, example: Example) -> None:
        if not self.trials:
            self.trials = [
                Trial.of(self.subject, x, [*example]) for x in (*self.laws, *self.advice)
            ]
        if not (trials := self._open()) or (text := "\n".join(assignments(example))) in self.seen:
            return
        self.seen.add(text)
        at_work = Trial.of(self.subject, self.at_work, [*example]).error(example) is None
        self.worked += at_work
        if not at_work and len(self.seen) > self.examples:
            return  # It was drawn to make up for idle examples, and is idle too.
        for trial in trials:
            if (error := trial.error(example)) is None:
                self.held[trial] += at_work
            elif not isinstance(error, SKIPS):
                self.broken[trial] = Counterexample(example, error, self.seed)
