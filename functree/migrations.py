"""What lets `pickle` open the trees, ensembles, parts and estimators of version 0.2.0.

A pickle names each class and function by its module, and lists each object's fields. Since then,
modules have moved, classes have gained fields, and compiled trees have changed their arrays.
Importing this module makes up for all three. Nothing else in the package depends on it.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any

import attrs
import numpy as np

from functree.algorithms.ensembles.bags import Bags
from functree.core.common import Array, Floats
from functree.core.predicate import Predicate
from functree.core.schema import Feature, Schema
from functree.parts.splitters.randomised import random_cuts
from functree.parts.targets.classes import Majority
from functree.parts.targets.numbers import Summed
from functree.tree.nodes import Leaf, Split, Tree
from functree.tree.predicates import Levels, Threshold

# Modules that have moved

# Each row gives a former package, its modules, and the modules to look in for their names today.
# These are public namespaces wherever the names are public. "" is `functree` itself.
_MOVED = [
    ("", "errors progress report", [""]),
    ("criteria", "absolute base costs counts divergence gain impurity table", [""]),
    ("engine", "packed routes", ["migrations"]),
    ("ensemble", "bags", ["algorithms.ensembles.bags"]),
    ("ensemble", "boosting forests losses newton readings", ["ensemble", ""]),
    ("evaluation", "learners measures permutation", ["evaluation", ""]),
    ("growth", "limits preprune rules", ["stop"]),
    ("growth", "missing surrogates", ["missing"]),
    ("inference", "choice cuts independence limits", ["inference"]),
    ("prune", "complexity replace subtree_raising tuning", ["prune"]),
    ("prune", "estimates", ["estimate"]),
    ("recipes", "classic ctree j48 oblique optimal rpart", [""]),
    ("search", "candidates combine lookahead missing select", [""]),
    ("search", "randomised", ["ensemble"]),
    ("search.axis", "intervals sweep thresholds", [""]),
    ("search.levels", "splitters", [""]),
    ("search.oblique", "climb directions linear", ["directions", ""]),
    ("shapley", "values", [""]),
    ("show", "curves", ["survival"]),
    ("show", "diagram dot explanation html importance pruning regions rule text", [""]),
    ("storage", "document", [""]),
    ("survival", "concordance logrank", ["survival"]),
    ("targets", "classes numbers survival", ["targets", "survival", ""]),
    ("tree", "curves", ["survival"]),
    ("weka", "choice limits scoring tolerance", ["weka"]),
]
# Python imports a module's packages first, so those that are gone need stand-ins too.
_GONE = "criteria recipes search search.axis search.levels search.oblique shapley show storage"


def _path(*names: str) -> str:
    return ".".join(["functree", *filter(None, names)])


class _FormerModule(ModuleType):
    """Stands in for a module that is gone, and finds its names where they are today."""

    def __init__(self, name: str, homes: Sequence[str] = ()) -> None:
        super().__init__(name)
        self._homes = homes

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__"):
            for home in map(import_module, map(_path, self._homes)):
                if hasattr(home, name):
                    return getattr(home, name)
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")


def _add_former_modules() -> None:
    former = [_FormerModule(_path(package)) for package in _GONE.split()]
    for package, modules, homes in _MOVED:
        former += [_FormerModule(_path(package, name), homes) for name in modules.split()]
    for module in former:
        sys.modules.setdefault(module.__name__, module)


# Classes that have gained fields


def _fill_in_defaults(kind: Any) -> None:
    """Make an attrs class give a field its default when a pickle has no value for it."""
    restore = kind.__setstate__
    defaults = {
        field.name: field.default
        for field in attrs.fields(kind)
        if field.default is not attrs.NOTHING and not hasattr(field.default, "factory")
    }

    def __setstate__(self: object, state: dict[str, Any]) -> None:
        restore(self, defaults | state)

    kind.__setstate__ = __setstate__


# Compiled trees


class Routes:
    """The tests of a compiled tree, as version 0.2.0 pickled them.

    A node's children are the `branches` nodes from `first` on. It compares `column` with `cut`,
    unless it has `level_count` pairs of (code, branch), which start at its row of `levels`.
    """

    features: Sequence[Feature]
    nodes: Array
    levels: Array

    def predicate(self, node: Any) -> Predicate:
        feature = self.features[node["column"]]
        if feature.kind == "continuous":
            return Threshold(feature.name, float(node["cut"]), margin=float(node["margin"]))
        if not node["level_count"]:
            end = int(node["cut"]) + 1
            return Levels(feature.name, [feature.levels[:end], feature.levels[end:]])
        groups: list[list[Any]] = [[] for _ in range(node["branches"])]
        for code, branch in self.levels[node["levels"] :][: node["level_count"]]:
            groups[branch].append(feature.levels[code])
        return Levels(feature.name, groups)


def _leaf(schema: Schema, summary: Floats) -> Leaf:
    """Read a node's class counts, or its sums, or else its weight, loss and means."""
    target = schema.target
    if isinstance(target, Majority):
        prediction, weight, loss, counts = target.from_counts(summary, schema.classes)
        return Leaf(prediction, weight, loss, schema, counts)
    if isinstance(target, Summed):
        numbers = np.asarray(target.prediction_of(summary[None]), float)[0]
        loss = np.asarray(target.loss_of(summary[None]), float)[0]
    else:
        is_one_number = len(summary) == 3 and target.task != "unsupervised"
        numbers = summary[2] if is_one_number else summary[2:]
        loss = summary[1]
    prediction = tuple(numbers.tolist()) if numbers.ndim else float(numbers)
    return Leaf(prediction, float(summary[0]), float(loss), schema, ())


def _unpickled(schema: Schema, routes: Routes, summaries: Floats, keeps_scores: bool) -> Tree:
    """Build a compiled tree's nodes. Children come after their parents, so start at the end."""
    built: dict[int, Tree] = {}
    for at, node in reversed(list(enumerate(routes.nodes))):
        leaf = _leaf(schema, summaries[at])
        if node["weight"] == 0:  # It has its parent's summary, for the sake of the prediction.
            leaf = Leaf(leaf.prediction, 0.0, 0.0, schema, (0.0,) * len(schema.classes))
        if not node["branches"]:
            built[at] = leaf
            continue
        children = [built.pop(node["first"] + branch) for branch in range(node["branches"])]
        notes = {"score": node["score"]} if keeps_scores else {}
        built[at] = Split(routes.predicate(node), children, leaf, notes=notes)
    return built[0]


_add_former_modules()
for _kind in Schema, Bags, random_cuts:
    _fill_in_defaults(_kind)
