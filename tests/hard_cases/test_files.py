"""A table saved as people save them gives the clean file's tree, or a message about a column."""

import csv
import io
import warnings

import pandas as pd
import polars as pl
import pytest

import functree as ft
from tests import references


def written(rows, **options):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **options}).writerows(rows)
    return text.getvalue()


def cells(change, every=1):
    return lambda rows: written(
        [rows[0], *([*map(change, r)] if at % every == 0 else r for at, r in enumerate(rows[1:]))]
    )


VARIANTS = {
    "semicolons": lambda rows: written(rows, delimiter=";"),
    "tabs": lambda rows: written(rows, delimiter="\t"),
    "all quoted, from Windows": lambda rows: (
        "\ufeff" + written(rows, quoting=csv.QUOTE_ALL, lineterminator="\r\n")
    ),
    "decimal commas": cells(lambda cell: cell.replace(".", ",")),
    "a title row": lambda rows: written([["Survey"] + [""] * (len(rows[0]) - 1), *rows]),
    "empty rows": lambda rows: written([*rows[:9], [""] * len(rows[0]), [], *rows[9:], []]),
    "an empty column": lambda rows: written([*row, ""] for row in rows),
    "row numbers": lambda rows: written([at or "", *row] for at, row in enumerate(rows)),
    "two files joined": lambda rows: written([*rows[:20], rows[0], *rows[20:]]),
    "? for missing": cells(lambda cell: cell or "?"),
    "- for missing": cells(lambda cell: cell or "-"),
    "NA for missing": cells(lambda cell: cell or "NA"),
    "a space for missing": cells(lambda cell: cell or " "),
    "spaces after commas": cells(lambda cell: cell and f" {cell}"),
    "stray spaces": cells(lambda cell: cell and f"{cell} ", every=7),
    "mixed case": cells(str.upper, every=5),
}
READERS = {
    "pandas": lambda text: pd.read_csv(io.BytesIO(text.encode())),
    "polars": lambda text: pl.read_csv(text.encode(), infer_schema_length=None),
}


def rows_of(name):
    text = (references.FOLDER / "j48" / f"{name}.csv").read_text("utf-8")
    return list(csv.reader(io.StringIO(text)))


@pytest.mark.slow
@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
@pytest.mark.parametrize("vary", VARIANTS.values(), ids=VARIANTS)
@pytest.mark.parametrize("name", ["labor", "vote", "iris"])
def test_no_variant_gives_another_tree_in_silence(name, vary, read):
    rows = rows_of(name)
    target, frame = rows[0][-1], read(vary(rows))
    clean = ft.c45(ft.dataset(read(written(rows)), target))
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"\d of \d+ rows have no target")
            tree = ft.c45(ft.dataset(frame, target))
    except (ft.DataError, ft.DataWarning) as complaint:
        assert any(repr(column) in str(complaint) for column in [target, *frame.columns])
    else:
        assert ft.equivalent(tree, clean)


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_another_script_gives_the_same_tree_in_that_script(read):
    rows, cyrillic = rows_of("vote"), {97 + n: 0x430 + n for n in range(26)}
    texts = written(rows), written(rows).translate(cyrillic)
    targets = rows[0][-1], rows[0][-1].translate(cyrillic)
    latin, other = (ft.c45(ft.dataset(read(t), y)) for t, y in zip(texts, targets, strict=True))
    assert str(other).translate(cyrillic) == str(latin).translate(cyrillic)
