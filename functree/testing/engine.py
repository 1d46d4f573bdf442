"""The two things that the checkers ask of Hypothesis: to vary examples, and to shrink one."""

from collections.abc import Callable
from contextlib import suppress

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, given, note, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky, Unsatisfiable

from functree.testing.examples import Example, freeze

Examples = st.SearchStrategy[Example]

# A long run spends most of its examples on near copies of a few. Many short ones vary more.
_SHORT_RUN = settings(
    max_examples=9,
    database=None,
    deadline=None,
    derandomize=False,
    print_blob=False,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.normal,
)
# Made here, since `given` refuses to be called inside a user's own Hypothesis test.
_with_data = given(st.data())
_NOTES_FOLLOW = "The law's notes:"


class _Refuted(Exception):
    """Tells Hypothesis that an example fails."""


def explore(examples: Examples, seed: str, visit: Callable[[Example], None]) -> None:
    """Visit the simplest example, and then a few that depend on the seed."""
    with suppress(Unsatisfiable):
        _run(examples, seed, visit, [Phase.generate])


def shrink(examples: Examples, seed: str, fails: Callable[[Example], bool]) -> None:
    """Explore again, and shrink the first example that fails. The smallest is the last to fail."""

    def visit(example: Example) -> None:
        if fails(example):
            raise _Refuted

    with suppress(_Refuted, Flaky, Unsatisfiable):
        _run(examples, seed, visit, [Phase.generate, Phase.shrink])


def notes_of(work: Callable[[], object]) -> list[str]:
    """What a call passes to Hypothesis's `note`, which shows only on a test that fails."""

    def visit(_: Example) -> None:
        note(_NOTES_FOLLOW)
        work()
        raise _Refuted

    try:
        _run(st.just({}), "", visit, [Phase.generate])
    except _Refuted as refuted:
        return refuted.__notes__[refuted.__notes__.index(_NOTES_FOLLOW) + 1 :]
    return []


def _run(
    examples: Examples, seed: str, visit: Callable[[Example], None], phases: list[Phase]
) -> None:
    @hypothesis.seed(seed)
    @settings(_SHORT_RUN, phases=phases)
    @_with_data
    def test(data: st.DataObject) -> None:
        visit(freeze(data.draw(examples)))

    test()
