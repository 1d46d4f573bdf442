"""The checkers take no notice of Hypothesis's profile, so the tests pass it on."""

import secrets

from hypothesis import settings


def effort(examples):
    """Options for a checker: more examples under the long profile, and other ones each time."""
    profile = settings()
    seed = 0 if profile.derandomize else secrets.randbelow(2**32)
    return {"examples": max(examples, examples * profile.max_examples // 50), "seed": seed}
