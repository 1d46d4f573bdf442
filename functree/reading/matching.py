"""Reading one column of new rows as the feature that a tree was grown on."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from functree.core.common import Ints
from functree.core.errors import DataError, some, warn
from functree.core.schema import Feature
from functree.core.store import Column
from functree.core.view import View
from functree.reading.cells import (
    Cells,
    Labels,
    as_labels,
    at_fault,
    count_levels,
    families,
    family,
    is_missing,
    sort_levels,
)
from functree.reading.columns import UNITS, continuous_column, infer_kind
from functree.reading.dates import has_times, read_times
from functree.reading.spelling import Spellings, renamed


def matched(expected: Feature, cells: Cells) -> tuple[Column, Sequence[Any]]:
    """The column, and the levels that occur in it if any of them is new.

    Known levels keep their codes, for the predicates that read codes. New ones follow.
    """
    if expected.unit and isinstance(cells, Labels) and has_times(cells):
        cells = read_times(expected.name, cells)
    if expected.kind == "continuous" and (
        infer_kind(cells) == "continuous" or is_missing(cells).all()
    ):
        return continuous_column(expected.name, cells), ()
    labels = as_labels(cells)
    if tuple(labels.levels) == expected.levels:
        return Column(expected, labels.codes), ()
    known = expected.codes
    codes = [known.get(level, -1) for level in labels.levels]
    if -1 not in codes:
        return _coded(expected, labels, codes), ()
    labels = renamed(labels, respellings(expected, labels.levels))
    present = sort_levels(count_levels(labels))
    unseen = tuple(level for level in present if level not in known)
    new = {level: code for code, level in enumerate(unseen, len(known))}
    codes = [known.get(level, new.get(level, -1)) for level in labels.levels]
    if not unseen:
        return _coded(expected, labels, codes), ()
    kind = expected.kind if expected.levels else "nominal"
    return _coded(Feature(expected.name, kind, expected.levels + unseen), labels, codes), present


def _coded(feature: Feature, labels: Labels, codes: Sequence[int]) -> Column:
    return Column(feature, np.array([*codes, -1], np.intp).take(labels.codes))


def known_codes(view: View, feature: Feature) -> Ints:
    """Each row's place among a feature's levels, which may not be the view's; or else -1."""
    places = [feature.codes.get(level, -1) for level in view.feature(feature.name).levels]
    return np.array([*places, -1]).take(view.codes(feature.name))


def respellings(expected: Feature, levels: Sequence[Any]) -> dict[Any, str]:
    """For each new level that just one known level fits, but for spaces and case: that one."""
    if "exact" in expected.source:
        return {}
    known = expected.codes
    spellings = _spellings(expected)
    fits = {level: spellings.but_for_case(level) for level in levels if level not in known}
    return {level: found[0] for level, found in fits.items() if len(found) == 1}


@lru_cache(maxsize=256)  # A feature may have many levels, and be asked about row after row.
def _spellings(feature: Feature) -> Spellings:
    return Spellings.of(feature.levels)


@lru_cache(maxsize=256)
def _known_families(feature: Feature) -> set[str]:
    return _families(feature, feature.levels)


def _families(feature: Feature, levels: Sequence[Any]) -> set[str]:
    if feature.kind == "continuous":
        return {name for name, unit in UNITS.items() if unit == feature.unit}
    return families(levels)


def check_types(expected: Feature, found: Column, levels: Sequence[Any]) -> None:
    """Refuse a column that holds another type of cell than the tree was grown on."""
    name = expected.name
    known = _known_families(expected)
    if found.feature.kind == "continuous" and np.isnan(found.values).all():
        return  # Gaps have no type.
    if known and (odd := _families(found.feature, levels) - known):
        samples = some(at_fault(level for level in levels if family(level) in odd), 3)
        raise DataError(
            f"Column {name!r} held {' and '.join(sorted(known))} when the tree was grown, but now "
            f"holds {' and '.join(sorted(odd))}{samples and ', such as '}{samples}. Convert it."
        )
    if bool(expected.zone) != bool(found.feature.zone) and found.feature.unit == expected.unit:
        then = _zone_in_words(expected)
        now = _zone_in_words(found.feature)
        remedy = "Give it its zone" if expected.zone else "Convert it to local times as they were"
        raise DataError(
            f"Column {name!r} had {then} when the tree was grown, but now has {now}, so its times "
            f"could be off by hours. {remedy}, as by pandas' tz_localize."
        )
    spellings = _spellings(expected)
    unseen = [level for level in levels if level not in expected.codes]
    if near := [level for level in unseen if len(spellings.but_for_case(level)) > 1]:
        warn(
            f"Column {name!r} has {some(near, 3)}, which fits several of the tree's levels but for "
            "case or spaces, and so counts as unknown."
        )


def _zone_in_words(feature: Feature) -> str:
    return f"the time zone {feature.zone}" if feature.zone else "no time zone"


def warn_if_all_new(expected: Feature, levels: Sequence[Any]) -> None:
    """Warn of several levels of which the tree knows none."""
    if expected.levels and len(levels) > 1 and not any(x in expected.codes for x in levels):
        warn(
            f"Every level of column {expected.name!r} is new, so every row counts as unknown: "
            f"it has {some(levels, 3)}, and the tree knows {some(expected.levels, 3)}. Code it as "
            "it was for growth, with the same bins or labels."
        )
