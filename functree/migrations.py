"""What lets `pickle` open the trees, ensembles, parts and estimators of versions 0.2.0 and 0.3.0.

Those pickles name each class and function by its file, and list each object's fields. Since then,
files have moved, fields have changed, and so has the way in which a tree is pickled. Importing this
module makes up for all three. Only the estimators call it, when they are unpickled.
"""

import dataclasses
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from types import ModuleType
from typing import Any

import attrs
import numpy as np

from functree.algorithms.ensembles.bags import Bags
from functree.algorithms.ensembles.boosted import Boosted
from functree.core.common import Array, Floats
from functree.core.context import Context, Draw
from functree.core.folds import folds, holdout
from functree.core.schema import Feature, Schema
from functree.parts.splitters.axis.binned import binned
from functree.parts.splitters.randomised import random_cuts
from functree.tools.evaluation.learners import CrossValidation
from functree.tree import layout
from functree.tree.arrays import TreeArrays, grown_tree
from functree.tree.nodes import Leaf, Split, Tree
from functree.tree.notes import Notes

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
    ("reading", "dataset", [""]),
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
    ("algorithms.survival", "plot", ["survival"]),
    ("algorithms.survival", "targets", ["targets.survival"]),
    ("parts.targets", "classes numbers", ["targets.classes", "targets.numbers"]),
    ("tree", "curves", ["survival"]),
    ("weka", "choice limits scoring tolerance", ["weka"]),
]
# Python imports a module's packages first, so those that are gone need stand-ins too.
_GONE = (
    "criteria parts.targets recipes search search.axis search.levels search.oblique shapley show "
    "storage"
)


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


# Classes whose fields have changed

State = dict[str, Any]


def _migrate(kind: Any, change: Callable[[State], State] = dict) -> None:
    """Make an attrs class change the fields that it unpickles, and fill in any defaults."""
    restore = kind.__setstate__
    defaults = {
        field.name: field.default
        for field in attrs.fields(kind)
        if field.default is not attrs.NOTHING and not hasattr(field.default, "factory")
    }

    def __setstate__(self: object, state: State) -> None:
        restore(self, defaults | change(state))

    kind.__setstate__ = __setstate__


def _with_engine_asked_for(context: State) -> State:
    """Up to 0.3.0, a view had an engine only if its owner had asked for one."""
    return {"compiled": True if context.get("engine") else None} | context


def _with_a_count(cuts: State) -> State:
    """Up to 0.3.0, a count of None meant one cut."""
    return cuts | {"count": cuts.get("count") or 1}


# Trees


def _assembled(parts: Sequence[tuple[Leaf, Any, int]], notes: Sequence[Notes]) -> Tree:
    """A tree from `(leaf, predicate, number of children)` and its splits' notes, in preorder."""
    built: list[Tree] = []
    noted = reversed(notes)
    for leaf, test, count in reversed(parts):
        children = [built.pop() for _ in range(count)]
        built.append(leaf if test is None else Split(test, children, leaf, notes=next(noted)))
    (tree,) = built
    return tree


def _from_fields(state: dict[str, Any]) -> Tree:
    """A tree from the fields of `TreeArrays`, as version 0.3.0 pickled them."""
    return TreeArrays(**state).tree()


class Routes:
    """The tests of a compiled tree, as version 0.2.0 pickled them.

    A node's children are the `branches` nodes from `first` on. It compares `column` with `cut`,
    unless it has `level_count` pairs of (code, branch), which start at its row of `levels`.
    """

    nodes: Array
    levels: Array


def _unpickled(schema: Schema, routes: Routes, summaries: Floats, keeps_scores: bool) -> Tree:
    """Copy a compiled tree's records into today's layout."""
    old = routes.nodes
    nodes = np.zeros(len(old), layout.NODE)
    for name in "column", "first", "branches", "place", "cut", "margin", "score", "weight", "share":
        nodes[name] = old[name]
    nodes["test"] = np.where(old["level_count"], layout.LEVELS, layout.THRESHOLD)
    nodes["test"][old["branches"] == 0] = layout.LEAF
    nodes["missing"] = layout.SHARED
    nodes["start"] = old["levels"]
    nodes["count"] = old["level_count"]
    entries = np.empty(len(routes.levels), layout.ENTRY)
    entries["key"] = routes.levels[:, 0]
    entries["value"] = routes.levels[:, 1]
    return grown_tree(schema, nodes, entries, summaries=summaries, keeps_scores=keeps_scores)


# Estimators

_UNSET = "unset"  # In version 0.3.0, the default of an option's second name.
_FOREST_NAMES = {"size": "n_estimators", "features": "max_features"}
_BOOSTING_NAMES = {
    "rounds": "n_estimators",
    "rate": "learning_rate",
    "features": "max_features",
    "share": "subsample",
    "max_leaves": "max_leaf_nodes",
    "bins": "max_bins",
}


def estimator_state(kind: Any, state: dict[str, Any]) -> dict[str, Any]:
    """A pickled estimator's attributes, with its parameters under today's names."""
    state = {
        name: value
        for name, value in state.items()
        if name != "ties" and not (isinstance(value, str) and value == _UNSET)
    }
    renamed = {}
    if "size" in state:
        renamed = _FOREST_NAMES
        if state["features"] is None:  # That was the usual number, where `max_features` means all.
            state["features"] = kind.max_features
    elif "rounds" in state:
        renamed = _BOOSTING_NAMES
        state.setdefault("bins", None)
    for former, name in renamed.items():
        state.setdefault(name, state.pop(former))
    return {each.name: each.default for each in dataclasses.fields(kind)} | state


# What has gone from modules that are still there, by module and name.
_FORMER_NAMES = {
    ("core.sampling", "folds"): folds,
    ("core.sampling", "holdout"): holdout,
    ("tree.nodes", "assemble"): _assembled,
    ("tree.arrays", "unpickled_tree"): _from_fields,
}

_add_former_modules()
for (_module, _name), _value in _FORMER_NAMES.items():
    setattr(import_module(_path(_module)), _name, _value)
for _kind in Bags, Boosted, CrossValidation, Draw, Feature, Schema, binned:
    _migrate(_kind)
_migrate(Context, _with_engine_asked_for)
_migrate(random_cuts, _with_a_count)
