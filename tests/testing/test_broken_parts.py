"""Each law catches a plausible fault, and the counterexample that it shows can be pasted back."""

import re
from textwrap import dedent

import pytest

from functree.testing import laws
from functree.testing.run import quietly
from tests.testing import broken


@pytest.mark.parametrize(
    ("kind", "law", "part", "options"), broken.BROKEN, ids=[x[2].__name__ for x in broken.BROKEN]
)
def test_law_catches_its_fault_and_so_does_the_pasted_code(kind, law, part, options):
    others = set(broken.names(kind)) - {law}
    with pytest.raises(AssertionError, match=f"{part.__name__} breaks the law {law}: ") as caught:
        broken.check(kind, part, **{"examples": 30, "waive": others} | options)
    code = dedent(str(caught.value).partition("To see it again:")[2])
    expected = type(caught.value.__cause__ or caught.value)
    with pytest.raises(expected), quietly():
        for _ in range(1 + 20 * (law == "deterministic")):  # A coin can fall the same way thrice.
            exec(code, {part.__name__: part, "midpoints": broken.midpoints})
    # No fault here takes more than a few rows to show.
    targets = re.findall(r"ft\.dataset\(\{.*?\}, \[(.*?)\]", code)
    assert bool(targets) == (kind != "impurity")
    assert all(len(y.split(",")) <= 6 for y in targets), code


@pytest.mark.parametrize("kind", laws.__all__)
def test_every_law_has_a_broken_part_and_a_public_name(kind):
    names = set(broken.names(kind))
    assert names == {law for its_kind, law, _, _ in broken.BROKEN if its_kind == kind}
    assert names <= set(getattr(laws, kind).__all__)
