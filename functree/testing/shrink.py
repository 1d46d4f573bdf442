"""Making a counterexample small.

Hypothesis shrinks the draws behind an example, and gives up on a test that does not fail the same
way twice. A part with hidden state is such a test, so this shrinks the values themselves.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from typing import Any

import numpy as np
from attrs import evolve

import functree as ft
from functree.testing.examples import Example, source
from functree.testing.sheet import Sheet

# Gives the examples that are one step simpler, the boldest steps first.
Simplifier = Callable[[Example], Iterator[Example]]

_MOST_TRIALS = 2000


def shrink(example: Example, simpler: Simplifier, fails: Callable[[Example], bool]) -> Example:
    """Take simpler examples that still fail, until there is none."""
    pending, passed, progress = simpler(example), 0, False
    for _ in range(_MOST_TRIALS):
        if (trial := next(pending, None)) is None:
            if not progress:
                break
            pending, passed, progress = simpler(example), 0, False
        elif fails(trial):
            # The steps that were just refused would most likely be again, so they wait a round.
            example, pending, progress = trial, islice(simpler(trial), passed, None), True
        else:
            passed += 1
    return example


def fewer_proportions(example: Example) -> Iterator[Example]:
    """Distributions with a class less, or with rounder numbers."""
    classes = max(map(len, example.values()), default=0)
    for gone in range(classes if classes > 2 else 0):
        rest = {name: np.delete(p, gone) for name, p in example.items()}
        if all(p.any() for p in rest.values()):
            yield {name: p / p.sum() for name, p in rest.items()}
    yield from rounder_proportions(example)


def rounder_proportions(example: Example) -> Iterator[Example]:
    """Distributions that take fewer digits to write."""
    for name, p in example.items():
        for parts in (1, 2, 4, 10, 20, 100, 1000, 10**6):
            rounder = np.diff((p.cumsum() * parts).round(), prepend=0) / parts
            if _plainness(rounder) < _plainness(p):
                yield {**example, name: rounder}


def _plainness(p: Any) -> tuple[int, int]:
    return int(np.count_nonzero(p)), len(source(p))


def rounder_moments(example: Example) -> Iterator[Example]:
    """The moments of a few small whole numbers."""
    for name, moments in example.items():
        for plain in ([1.0, 0, 0], [1.0, 1, 1], [1.0, 0, 1], [1.0, 1, 2], [1.0, 0, 4]):
            if moments.tolist() == plain:
                break
            yield {**example, name: np.array(plain)}


def fewer_classes(example: Example) -> Iterator[Example]:
    """As `smaller_data`, and then without a class: its rows, if any, join another."""
    yield from smaller_data(example)
    classes = next((x.classes for x in example.values() if isinstance(x, Sheet)), ())
    for kept, gone in combinations(classes if len(classes) > 2 else (), 2):
        yield _on_sheets(example, _merge_classes, kept, gone)


def smaller_data(example: Example) -> Iterator[Example]:
    """Examples with fewer nodes, tests, rows, columns or levels, or with plainer numbers."""
    sheets = {name: value for name, value in example.items() if isinstance(value, Sheet)}
    for name, value in example.items():
        if isinstance(value, ft.Split):
            yield from ({**example, name: tree} for tree in _smaller_trees(value))
        elif isinstance(value, list):
            yield from ({**example, name: tests} for tests in _smaller_tests(value))
    for name, sheet in sheets.items():
        yield from ({**example, name: sheet.take(kept)} for kept in _fewer(len(sheet.y)))
    for feature in next((sheet.columns for sheet in sheets.values()), ()):
        if all(len(sheet.columns) > 1 for sheet in sheets.values()):
            yield _on_sheets(example, _without, feature)
        used = {cell for sheet in sheets.values() for cell in sheet.columns[feature]}
        unused = [level for level in feature.levels if level not in used]
        for level in unused if len(feature.levels) > 2 else ():
            yield _on_sheets(example, _without_level, feature, level)
    for name, sheet in sheets.items():
        yield from ({**example, name: plain} for plain in _plainer(sheet) if plain != sheet)


def _fewer(count: int) -> Iterator[Sequence[int]]:
    """The places that stay when a run of them goes, long runs first; of a few, any two."""
    run = count // 2
    while run:
        yield from ([*range(at), *range(at + run, count)] for at in range(0, count, run))
        run //= 2
    if 2 < count <= 8:
        yield from combinations(range(count), count - 2)


def _smaller_tests(tests: list[Any]) -> Iterator[list[Any]]:
    for at, test in enumerate(tests):
        yield tests[:at] + tests[at + 1 :]
        if isinstance(test, ft.Levels) and test.branches > 2:
            for groups in combinations(test.groups, test.branches - 1):
                yield [*tests[:at], evolve(test, groups=groups), *tests[at + 1 :]]


def _smaller_trees(tree: ft.Tree) -> Iterator[ft.Tree]:
    for path, node in ft.paths(tree):
        if node.children:
            for stand_in in [node.leaf, *(child for child in node.children if child.children)]:
                yield ft.replace(tree, path, stand_in)


def _on_sheets(example: Example, change: Callable[..., Sheet], *arguments: Any) -> Example:
    """Change every view alike, so that training and held-out rows keep one schema."""
    return {k: change(x, *arguments) if isinstance(x, Sheet) else x for k, x in example.items()}


def _without(sheet: Sheet, gone: ft.Feature) -> Sheet:
    return evolve(sheet, columns={f: cells for f, cells in sheet.columns.items() if f != gone})


def _without_level(sheet: Sheet, feature: ft.Feature, level: Any) -> Sheet:
    fewer = evolve(feature, levels=[other for other in feature.levels if other != level])
    return evolve(
        sheet, columns={fewer if f == feature else f: x for f, x in sheet.columns.items()}
    )


def _merge_classes(sheet: Sheet, kept: int, gone: int) -> Sheet:
    """The classes are 0, 1, ..., and stay so."""
    y = [kept if label == gone else label - (label > gone) for label in sheet.y]
    return evolve(sheet, y=y, classes=sheet.classes[:-1])


def _plainer(sheet: Sheet) -> Iterator[Sheet]:
    yield sheet.weighted([1] * len(sheet.y))
    if min(sheet.weights) <= 1 <= max(sheet.weights):  # A wider range would add rounding error.
        yield from map(sheet.weighted, _one_changed(sheet.weights, 1))
    if not sheet.classes:
        yield evolve(sheet, y=_ranks(sheet.y))
    for y in _one_changed(sheet.y, sheet.classes[0] if sheet.classes else 0.0):
        yield evolve(sheet, y=y)
    for feature, cells in sheet.columns.items():
        if feature.kind == "continuous":
            yield sheet.with_column(feature, _ranks(cells))
        for plain in _one_changed(cells, feature.levels[0] if feature.levels else 0.0):
            yield sheet.with_column(feature, plain)


def _one_changed(cells: Sequence[Any], plain: Any) -> Iterator[list[Any]]:
    return ([*cells[:at], plain, *cells[at + 1 :]] for at in range(len(cells)))


def _ranks(cells: Sequence[Any]) -> list[Any]:
    ranks = {value: float(rank) for rank, value in enumerate(sorted(set(cells) - {None}))}
    return [ranks.get(cell) for cell in cells]
