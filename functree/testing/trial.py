"""One law put to one part: trying it, shrinking a counterexample, and reporting that."""

import inspect
import re
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from textwrap import indent
from typing import Any

import numpy as np
from attrs import evolve, frozen
from hypothesis.errors import UnsatisfiedAssumption

import functree as ft
from functree.core.common import parameters_of
from functree.core.errors import ArgumentError, part_name, some
from functree.core.light import LightRows
from functree.testing.engine import Examples, notes_of, shrink
from functree.testing.examples import Example, assignments, source, thaw, title

Law = Callable[..., object]

# An example that a law assumes away, or that a part refuses as too much work or too little weight,
# proves nothing.
SKIPS = (UnsatisfiedAssumption, ft.LimitError, LightRows)


# The warning filters and the global random generators are shared by all threads. Checkers change
# and restore both, so they take turns.
_TURN = threading.RLock()
_NO_COLUMN = re.compile(r"There is no column (.+?)\. The columns are")


@contextmanager
def alone() -> Iterator[None]:
    """Wait for the checkers in other threads, and keep them waiting."""
    with _TURN:
        yield


@contextmanager
def quietly() -> Iterator[None]:
    """Ignore warnings. `np.where(p > 0, p * np.log(p), 0)` is right, though it warns."""
    with alone(), warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def lacking_column(error: BaseException) -> str | None:
    """The column, as it is written, that an error says the view does not have."""
    found = _NO_COLUMN.search(str(error))
    return found[1] if found else None


@frozen
class Subject:
    """The part under test. If it `needs` values, it is made by calling `part` on them."""

    kind: str
    part: Any
    needs: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"The {self.kind.replace('_', ' ')} {title(self.part)}"

    def make(self, values: Mapping[str, Any]) -> Any:
        """The part that a law receives."""
        return self.part(*[values[name] for name in self.needs]) if self.needs else self.part

    def call(self) -> tuple[list[str], str]:
        """For a counterexample: a remark if the part has no name, and an expression for it."""
        name = source(self.part)
        remarks = []
        if not (inspect.isfunction(self.part) and self.part.__qualname__.isidentifier()):
            name = "make" if self.needs else self.kind
            remarks = [f"# {name} is {title(self.part)}"]
        return remarks, f"{name}({', '.join(self.needs)})" if self.needs else name


@frozen
class Counterexample:
    """An example that breaks a law, the error that says how, and the seed that led to it."""

    example: Example
    error: Exception
    seed: str
    notes: Sequence[str] = ()


@frozen(eq=False)
class Trial:
    """A law, the part that faces it, and the names of the values that it asks for."""

    subject: Subject
    law: Law
    parameters: Sequence[str]

    @classmethod
    def of(cls, subject: Subject, law: Law, offered: Sequence[str]) -> "Trial":
        """Read from a law's signature which of the offered values it takes."""
        parameters = list(parameters_of(law).values())
        names = [p.name for p in parameters[1:] if p.name in offered or p.default is p.empty]
        if not parameters or not set(names) <= set(offered):
            raise ArgumentError(
                f"The law {part_name(law)} must take the part and then any of {some(offered)}, "
                f"not ({some(p.name for p in parameters)})."
            )
        return cls(subject, law, names)

    def error(self, example: Example) -> Exception | None:
        """What the law raises on an example, if anything."""
        values = thaw(self._needed(example))
        try:
            verdict = self.law(self.subject.make(values), **{k: values[k] for k in self.parameters})
        except Exception as error:
            return error
        if verdict is None or np.all(verdict):  # type: ignore[call-overload]
            return None
        return AssertionError("It returned False.")

    def smallest(self, found: Counterexample, examples: Examples) -> Counterexample:
        """Shrink a counterexample to one that fails with the same kind of error."""
        # Each example is tried only once. That saves time, since many draws make the same one.
        # And Hypothesis would give up if a part with hidden state failed once but not again.
        errors: dict[str, Exception | None] = {self._text(found.example): found.error}

        def fails(example: Example) -> bool:
            nonlocal found
            if (text := self._text(example)) not in errors:
                errors[text] = self.error(example)
            if type(error := errors[text]) is not type(found.error):
                return False
            found = evolve(found, example=example, error=error)
            return True

        shrink(examples, found.seed, fails)
        return evolve(found, notes=notes_of(lambda: self.error(found.example)))

    def report(self, found: Counterexample, *remarks: str) -> str:
        """Name the law and its claim, say what went wrong, and give code that shows it again."""
        error = found.error
        name = part_name(self.law)
        claim = (inspect.getdoc(self.law) or "").partition("\n")[0]
        paragraphs = [
            f"{self.subject} breaks the law {name}: {claim}",
            str(error).strip() if isinstance(error, AssertionError) else f"It raised {error!r}.",
            "\n".join(found.notes),
            *remarks,
            "To see it again:",
            indent("\n".join(self._code(found)), "    "),
        ]
        return "\n\n".join(filter(None, paragraphs))

    def _code(self, found: Counterexample) -> list[str]:
        home = self.law.__module__.partition("functree.testing.")[2]
        name = f"{home}.{part_name(self.law)}" if home else part_name(self.law)
        remarks, part = self.subject.call()
        call = f"{name}({', '.join([part, *(f'{key}={key}' for key in self.parameters)])})"
        imports = ["import numpy as np, functree as ft", "from functree.testing import laws"]
        if found.notes:  # `note` works only inside a Hypothesis test.
            imports.append("from hypothesis import find, strategies as st")
            call = f"find(st.none(), lambda _: print({call}) or True)"
        return [*imports, *remarks, *assignments(self._needed(found.example)), call]

    def _needed(self, example: Example) -> Example:
        needed = {*self.parameters, *self.subject.needs}
        needed |= {"train"} if "tree" in needed else set()
        return {name: value for name, value in example.items() if name in needed}

    def _text(self, example: Example) -> str:
        return "\n".join(assignments(self._needed(example)))
