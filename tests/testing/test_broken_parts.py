"""Each law catches a plausible fault, and the counterexample that it shows can be pasted back."""

import re
from textwrap import dedent

import pytest
from hypothesis import settings

from functree.testing import laws, trial
from functree.testing.examples import title
from functree.testing.trial import quietly
from tests.testing import broken

# Shrinking takes most of the time, so only the long profile does it for every part.
SHRUNK = broken.BROKEN[:: 14 if settings().derandomize else 1]


@pytest.mark.slow
@pytest.mark.parametrize("case", broken.BROKEN, ids=[title(x[2]) for x in broken.BROKEN])
def test_law_catches_its_fault_and_so_does_the_pasted_code(case, monkeypatch):
    kind, law, part, options = case
    if law in ("compiled_equals_python", "same_tree_when_compiled"):
        pytest.importorskip("numba")
    if case not in SHRUNK:
        monkeypatch.setattr(trial, "shrink", lambda *_: None)
    headline = re.escape(f"{title(part)} breaks the law {law}: ")
    with pytest.raises(AssertionError, match=headline) as caught:
        broken.check(kind, law, part, **options)
    code = dedent(str(caught.value).partition("To see it again:")[2])
    expected = type(caught.value.__cause__ or caught.value)
    with pytest.raises(expected), quietly():
        for _ in range(20):  # A part that tosses a coin may be lucky at first.
            exec(code, vars(broken) | {kind: part})
    # No fault here takes more than a few rows to show.
    targets = re.findall(r"ft\.dataset\(\{.*?\}, \[(.*?)\]", code)
    assert bool(targets) == (kind != "impurity")
    assert case not in SHRUNK or all(len(y.split(",")) <= 6 for y in targets), code


@pytest.mark.parametrize("kind", laws.__all__)
def test_every_law_has_a_broken_part_and_a_public_name(kind):
    names = set(getattr(laws, kind).__all__) - {"LAWS", "agrees"}
    assert names == {law for its_kind, law, _, _ in broken.BROKEN if its_kind == kind}
    assert names >= set(broken.names(kind))
