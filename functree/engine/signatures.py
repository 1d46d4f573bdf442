"""Recognising an impurity that has been met before, so that the loops of its gain serve again.

A function that is not sealed may have changed since the last fit. Tracing the impurity alone shows
whether it has, in a fraction of the time that it takes to trace its gain for every shape of table.
"""

from collections.abc import Hashable
from functools import lru_cache
from typing import TypeGuard

import numpy as np

from functree.core.claims import claim_of, overrides
from functree.core.common import Floats, T, read_only
from functree.core.target_form import form_of
from functree.engine.cells import Setting
from functree.engine.tracer.graph import Graph
from functree.parts.criteria.base import Scorer, vetoed
from functree.parts.criteria.gain import gain
from functree.parts.criteria.impurity import Measure

_MOST_CLASSES = 32
_MOST_INSTRUCTIONS = 5000


def signature_of(criterion: Scorer, setting: Setting) -> Hashable | None:
    """What decides the loops of a gain in some impurity under sealed vetoes, or else None.

    It has the impurity's trace, and its values on a sample in case those should differ from that.
    """
    if not (_is_plain(criterion, vetoed) and _is_plain(criterion.criterion, gain)):
        return None
    if not claim_of(criterion.veto, "sealed") or form_of(setting.target).statistics != "classes":
        return None
    classes = len(setting.classes)
    measure = Measure.of(criterion.criterion.impurity)
    if measure.ignores_absent or classes > _MOST_CLASSES:
        return None
    graph = Graph(most=_MOST_INSTRUCTIONS)
    try:
        with np.errstate(all="ignore"):
            program = graph.program(measure(graph.cells([[range(classes)]]), "classification"))
            values = np.asarray(measure(_sample(classes), "classification"), float)
        signature = (program, values.tobytes(), criterion.veto, setting)
        hash(signature)
    except Exception:  # Whatever is wrong, tracing the gain will meet it again and report it.
        return None
    return signature


def _is_plain(part: object, kind: type[T]) -> TypeGuard[T]:
    return isinstance(part, kind) and not overrides(type(part), kind)


@lru_cache(_MOST_CLASSES)
def _sample(classes: int) -> Floats:
    """Proportions `(candidates, branches, classes)`, of which some are 0."""
    rng = np.random.default_rng(0)
    counts = rng.integers(20, size=(2048 // classes, 2, classes)) ** 2.0
    counts[..., 0] += counts.sum(axis=-1) == 0
    return read_only(counts / counts.sum(axis=-1, keepdims=True))
