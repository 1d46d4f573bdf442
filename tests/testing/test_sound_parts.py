import pytest

from functree import testing
from tests.testing.effort import effort
from tests.testing.sound import SOUND

EXAMPLES = {"impurity": 25, "learner": 4, "stop_rule": 4}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "part"),
    [
        pytest.param(kind, part, id=f"{kind}-{at}")
        for kind, parts in SOUND.items()
        for at, part in enumerate(parts)
    ],
)
def test_no_false_alarm(kind, part):
    getattr(testing, f"check_{kind}")(part, **effort(EXAMPLES.get(kind, 9)))
