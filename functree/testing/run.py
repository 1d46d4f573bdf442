"""Trying laws on examples, and reporting the first law that breaks."""

import inspect
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from textwrap import indent
from typing import Any

import numpy as np
from attrs import frozen
from hypothesis import strategies as st

import functree as ft
from functree.errors import ArgumentError, check_callable, check_number, part_name, some
from functree.testing.examples import Example, assignments, draw_examples, source, thaw, title
from functree.testing.shrink import Simplifier, shrink

Law = Callable[..., object]


@frozen
class Subject:
    """The part under test. If it `needs` values, it is made by calling `part` on them."""

    kind: str
    part: Any
    needs: tuple[str, ...] = ()

    def make(self, values: Mapping[str, Any]) -> Any:
        """The part that a law receives."""
        return self.part(*[values[name] for name in self.needs]) if self.needs else self.part

    def call(self) -> tuple[list[str], str]:
        """For a counterexample: a remark if the part has no name, and an expression for it."""
        name, remarks = source(self.part), []
        if not getattr(self.part, "__qualname__", "").isidentifier():
            name = "make" if self.needs else self.kind
            remarks = [f"# {name} is {title(self.part)}"]
        return remarks, f"{name}({', '.join(self.needs)})" if self.needs else name


@contextmanager
def quietly() -> Iterator[None]:
    """Laws judge results. `np.where(p > 0, p * np.log(p), 0)` is right, though it warns."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def choose_laws(standard: Sequence[Law], waive: Collection[str], also: Iterable[Law]) -> list[Law]:
    """The standard laws and the user's, less those that are waived."""
    if isinstance(waive, str) or not isinstance(waive, Collection):
        raise ArgumentError(f"waive takes a list of names: waive=[{part_name(waive)}].")
    if not isinstance(also, Iterable):
        raise ArgumentError(f"also takes a list of laws: also=[{part_name(also)}].")
    laws = [*standard, *also]
    for law in laws:
        check_callable("A law", law)
    names = [part_name(law) for law in laws]
    if unknown := [name for name in waive if name not in names]:
        raise ArgumentError(f"There is no law {some(unknown)} to waive, only {some(names, 20)}.")
    if set(waive) >= set(names):
        raise ArgumentError("Every law is waived, so there is nothing to check.")
    return [law for law in laws if part_name(law) not in waive]


def verify(
    subject: Subject,
    laws: Sequence[Law],
    strategy: st.SearchStrategy[Example],
    simpler: Simplifier,
    count: int,
    seed: int,
) -> list[Example]:
    """Raise an `AssertionError` for the earliest law that is broken, or give the examples tried."""
    __tracebackhide__ = True
    check_number("examples", count, 1, whole=True)
    check_number("seed", seed, whole=True)
    with quietly():
        examples = draw_examples(strategy, count, seed)
        trials = [_Trial(subject, law, _parameters(law, examples[0])) for law in laws]
        for at, trial in enumerate(trials):
            if found := trial.search(examples):
                example, error = trial.minimise(*found, simpler)
                # A glance is enough for the rest. If the part raises there too, that is no news.
                glance = [found[0], *examples[: count // 4]]
                rest = [(part_name(x.law), x.search(glance)) for x in trials[at + 1 :]]
                also = [name for name, x in rest if x and isinstance(x[1], AssertionError)]
                break
        else:
            return examples
    cause = None if isinstance(error, AssertionError) else error
    raise AssertionError(trial.report(example, error, also)) from cause


def _parameters(law: Law, example: Example) -> list[str]:
    """What a law asks for, after the part."""
    parameters = list(inspect.signature(law).parameters.values())
    names = [p.name for p in parameters[1:] if p.name in example or p.default is p.empty]
    if not parameters or not set(names) <= example.keys():
        raise ArgumentError(
            f"The law {part_name(law)} must take the part and then any of {some(example)}, "
            f"not ({some(p.name for p in parameters)})."
        )
    return names


@frozen
class _Trial:
    """One law, put to one part."""

    subject: Subject
    law: Law
    parameters: Sequence[str]

    def failure(self, values: Mapping[str, Any]) -> Exception | None:
        try:
            verdict = self.law(self.subject.make(values), **{k: values[k] for k in self.parameters})
        except ft.LimitError:  # Refusing too much work, and saying so, breaks no law.
            return None
        except Exception as error:
            return error
        # A law written as a condition would otherwise be a check that cannot fail.
        return None if verdict is None or np.all(verdict) else AssertionError("It returned False.")  # type: ignore[call-overload]

    def narrow(self, example: Example) -> Example:
        needed = {*self.parameters, *self.subject.needs}
        needed |= {"train"} if "tree" in needed else set()
        return {name: value for name, value in example.items() if name in needed}

    def search(self, examples: Iterable[Example]) -> tuple[Example, Exception] | None:
        for example in examples:
            if (error := self.failure(thaw(self.narrow(example)))) is not None:
                return example, error
        return None

    def minimise(
        self, example: Example, error: Exception, simpler: Simplifier
    ) -> tuple[Example, Exception]:
        errors = [error]

        def fails(smaller: Example) -> bool:
            try:
                values = thaw(smaller)
            except ft.FunctreeError:  # It lost a column that a test of the tree reads.
                return False
            if type(again := self.failure(values)) is not type(error):
                return False
            errors.append(again)
            return True

        return shrink(self.narrow(example), simpler, fails), errors[-1]

    def report(self, example: Example, error: Exception, also: Sequence[str]) -> str:
        subject, name = self.subject, part_name(self.law)
        claim = (inspect.getdoc(self.law) or "").partition("\n")[0]
        what = str(error) if isinstance(error, AssertionError) else f"It raised {error!r}."
        home = getattr(self.law, "__module__", "").partition("functree.testing.")[2]
        call = f"{home}.{name}" if home else name
        remarks, part = subject.call()
        arguments = [part, *(f"{key}={key}" for key in self.parameters)]
        code = [
            "import numpy as np, functree as ft",
            "from functree.testing import laws",
            *remarks,
            *assignments(example),
            f"{call}({', '.join(arguments)})",
        ]
        paragraphs = [
            f"The {subject.kind} {title(subject.part)} breaks the law {name}: {claim}",
            what.strip(),
            f"It also breaks {', '.join(also)}." * bool(also),
            "To see it again:",
            indent("\n".join(code), "    "),
        ]
        return "\n\n".join(filter(None, paragraphs))
