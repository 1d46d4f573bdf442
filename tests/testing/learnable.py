"""Data sets on which even a cautious learner grows a tree, and a pruner has some of it to keep."""

import numpy as np
from attrs import evolve

from functree.testing.sheet import Sheet
from functree.testing.strategies import views


def _ranks(view, name):
    numeric = view.feature(name).kind == "continuous"
    return np.unique(view[name] if numeric else view.codes(name), return_inverse=True)[1]


def _with_signal(view):
    """The target follows the first and last columns, but for every seventh row."""
    score = sum(_ranks(view, view.schema.names[at]) for at in (0, -1))
    y = (score > score.mean()) ^ (np.arange(len(view)) % 7 == 6)
    outcomes = view.schema.classes or [view.y.min(), view.y.max()]
    return evolve(Sheet.of(view), y=[outcomes[int(each)] for each in y]).view()


def learnable(rows=12, **options):
    """As `views`, with all their awkward columns and weights."""
    return views(min_rows=rows, max_rows=rows * 3 // 2, **options).map(_with_signal)


def _as_slopes(view):
    return evolve(Sheet.of(view), y=[[g, (abs(h), 1)[h == 0]] for g, h in view.y.tolist()]).view()


def gradients_and_hessians(**options):
    """The rows that a tree of boosting is grown on."""
    return views(task="regression", outputs=2, **options).map(_as_slopes)


def grown_by(learner, data):
    """Only the data sets on which a learner splits."""
    return data.filter(lambda view: learner(view).size > 1)
