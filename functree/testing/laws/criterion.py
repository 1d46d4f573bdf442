"""The laws of a criterion. `tests` are some predicates of the rows in `view`.

As in growth, a criterion is shown only nodes that are not pure, and tests that separate the rows.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np
from attrs import frozen
from toolz import groupby

import functree as ft
from functree.core.common import Floats, Ints, Name
from functree.core.predicate import Predicate, branch_count, feature_of
from functree.parts.candidates import Splitter
from functree.parts.criteria.base import Criterion, as_scorer
from functree.parts.criteria.table import Branchings
from functree.testing.claims import (
    ROUNDING,
    other_rows,
    require_repeatable,
    require_untouched,
)
from functree.testing.compiled import require_same_growth, require_same_when_compiled, shallow
from functree.testing.contract import Contract
from functree.testing.examples import source
from functree.testing.sheet import Sheet

__all__ = [
    "LAWS",
    "compiled_equals_python",
    "convex_shortcuts_are_exact",
    "deterministic",
    "finite",
    "indifferent_to_branch_order",
    "indifferent_to_empty_branches",
    "indifferent_to_row_order",
    "leaves_input_alone",
    "same_alone_as_in_batch",
    "same_tree_when_compiled",
    "weights_are_copies",
]

Tests = Sequence[Predicate]


def leaves_input_alone(criterion: Criterion, view: ft.View, tests: Tests) -> None:
    """It does not write to the table, nor to the view."""
    for table in _tables(criterion, view, tests):
        arrays = [table.sums, table.weights, table.proportions, table.shares, table.parent]
        require_untouched(partial(criterion, table), table.view, table.missing, *arrays)


def finite(criterion: Criterion, view: ft.View, tests: Tests) -> None:
    """It gives each candidate one score, which is finite or else -inf."""
    for table in _tables(criterion, view, tests):
        scores = _scores(criterion, table)
        if scores.shape != (len(table),) or not (scores < np.inf).all():
            raise AssertionError(f"It gives {scores.tolist()} for {table.sums.tolist()}.")


def deterministic(criterion: Criterion, view: ft.View, tests: Tests) -> None:
    """It gives the same scores every time."""

    def scores(view: ft.View) -> str:
        return repr([_scores(criterion, t).tolist() for t in _tables(criterion, view, tests)])

    require_repeatable(partial(scores, view), partial(scores, other_rows(view)))


def same_alone_as_in_batch(criterion: Criterion, view: ft.View, tests: Tests) -> None:
    """A candidate's score does not depend on the others that are scored with it."""
    for table in _tables(criterion, view, tests):
        for at, score in enumerate(_scores(criterion, table)):
            alone = Branchings.of(table.view, [table.predicate(at)])
            _require_scores(criterion, alone, [score], f"beside {table.sums.tolist()}")
    if not view.is_pure:
        for found in ft.thresholds(_root(criterion, view), criterion):
            _require_scores(criterion, found.table, [found.score], "in a sweep of thresholds")


def indifferent_to_branch_order(criterion: Criterion, view: ft.View, tests: Tests) -> None:
    """The order of the branches does not matter."""
    for table in _tables(criterion, view, tests):
        order = np.arange(table.count)
        for places in (order[::-1], np.roll(order, 1)):
            _require_same_when_moved(criterion, table, places, table.count)


def indifferent_to_empty_branches(criterion: Criterion, view: ft.View, tests: Tests) -> None:
    """A branch that no row takes does not matter."""
    for table in _tables(criterion, view, tests):
        order = np.arange(table.count)
        for empty in (table.count, 1, 0):
            _require_same_when_moved(criterion, table, order + (order >= empty), table.count + 1)


def indifferent_to_row_order(criterion: Criterion, view: ft.View, tests: Tests) -> None:
    """The order of the rows does not matter."""
    backwards = Sheet.of(view).take(range(len(view))[::-1]).view()
    tables = (_tables(criterion, rows, tests) for rows in (view, backwards))
    for table, other in zip(*tables, strict=True):
        _require_scores(criterion, table, _scores(criterion, other), "with the rows reversed")


def weights_are_copies(criterion: Criterion, view: ft.View, tests: Tests) -> None:
    """A row of weight k scores as k copies of it do, and as two of weight k / 2."""
    for weighted, copied in Sheet.of(view).equal_weighings():
        tables = (_tables(criterion, rows.view(), tests) for rows in (weighted, copied))
        for table, other in zip(*tables, strict=True):
            where = f"when the weights {weighted.weights} are spread over rows as {copied.weights}"
            _require_scores(criterion, table, _scores(criterion, other), where)


def convex_shortcuts_are_exact(criterion: Criterion, view: ft.View) -> None:
    """If it declares `convex`, class boundaries and sorted levels hold the best of all splits."""
    if view.is_pure or not as_scorer(criterion).convex:
        return
    for search in (ft.boundary_thresholds, ft.subsets()):
        _require_exact(criterion, search, view)
    for rows in _with_long_runs(view):
        _require_exact(criterion, ft.boundary_thresholds, rows)


def same_tree_when_compiled(criterion: Criterion, view: ft.View) -> None:
    """It grows the same tree when compiled."""
    require_same_when_compiled(shallow(criterion=criterion), view)


def compiled_equals_python(criterion: Criterion, view: ft.View) -> None:
    """It runs as machine code, and gives what it gives in Python. Ask for it with `also=`."""
    require_same_growth(view, criterion=criterion)


def _scores_a_test(criterion: Criterion, view: ft.View, tests: Tests) -> bool:
    tables = _tables(criterion, view, tests)
    return any(np.isfinite(_scores(criterion, table)).any() for table in tables)


LAWS = (
    leaves_input_alone,
    finite,
    deterministic,
    same_alone_as_in_batch,
    indifferent_to_branch_order,
    indifferent_to_empty_branches,
    indifferent_to_row_order,
    weights_are_copies,
    convex_shortcuts_are_exact,
    same_tree_when_compiled,
)
CONTRACT = Contract("criterion", LAWS, at_work=_scores_a_test, idle="scored no test")


def _root(criterion: Criterion, view: ft.View) -> ft.View:
    return view.as_root(as_scorer(criterion).target)


def _tables(criterion: Criterion, view: ft.View, tests: Tests) -> Iterator[Branchings]:
    """One table for each number of branches."""
    root = _root(criterion, view)
    if root.is_pure:
        return
    useful = [test for test in tests if len(set(np.ravel(test(root)).tolist()) - {-1}) > 1]
    for alike in groupby(branch_count, useful).values():
        yield Branchings.of(root, alike)


def _scores(criterion: Criterion, table: ft.Table) -> Floats:
    return np.array(criterion(table), float)


def _noise(criterion: Criterion, table: ft.Table, scores: Floats) -> float:
    """The largest difference that is only rounding, even where every true gain is zero."""
    declared = as_scorer(criterion).scale(table)
    largest = abs(scores).max(initial=0, where=np.isfinite(scores))
    terms = abs(table.parent).max() / min(table.weight, 1)
    return float(ROUNDING * max(abs(declared or 0), largest) + 1e-12 * max(terms, 1))


def _require_scores(
    criterion: Criterion, table: ft.Table, others: Sequence[float] | Floats, where: str
) -> None:
    scores = _scores(criterion, table)
    same = np.isclose(scores, others, 0, _noise(criterion, table, scores), equal_nan=True)
    for at in np.flatnonzero(~same)[:1]:
        raise AssertionError(
            f"It gives {scores[at]} for {table.sums[at].tolist()}, but {others[at]} {where}."
        )


def _require_exact(criterion: Criterion, search: Splitter, view: ft.View) -> None:
    root = _root(criterion, view)
    quick = ft.propose(search, root, criterion)
    scores = dict(zip(quick.features, quick.scores, strict=True))
    # A bare function declares nothing, so the search tries everything.
    for best in search(root, lambda table: criterion(table)):
        score = scores.get(best.table.features[0], -np.inf)
        if score < best.score - _noise(criterion, best.table, np.array([best.score])):
            rows = source(Sheet.of(view))
            raise AssertionError(f"On {rows} the shortcut finds {score}, and misses {best}.")


def _with_long_runs(view: ft.View) -> Iterator[ft.View]:
    """The rows on either side of a run of one target, where a cut inside it has its best chance."""
    sheet = Sheet.of(view)
    count = len(view)
    run = ft.Feature("run")
    for row, before, weight in product({0, count - 1}, {1, count // 2}, (0.1, 1)):
        rows = sheet.take([*range(count), *[row] * 6])
        rows = rows.weighted([*sheet.weights, *[view.weight * weight] * 6])
        places = [0.0] * before + [7.0] * (count - before) + [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]
        yield rows.with_column(run, places).view().select([run.name])


@frozen
class _Moved:
    """A test whose branch b has become branch places[b]."""

    test: Predicate
    places: Ints
    branches: int

    @property
    def feature(self) -> Name:
        return feature_of(self.test)

    def __call__(self, view: ft.View) -> Ints:
        return np.append(self.places, -1)[view.branches(self.test, len(self.places))]


def _require_same_when_moved(
    criterion: Criterion, table: Branchings, places: Ints, count: int
) -> None:
    tests = [_Moved(table.predicate(at), places, count) for at in range(len(table))]
    moved = Branchings.of(table.view, tests)
    where = f"with these as branches {places.tolist()} of {count}"
    _require_scores(criterion, table, _scores(criterion, moved), where)
