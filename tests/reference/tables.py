"""Seeded random tables, made to reach the corners of the programs' rules."""

import numpy as np


def random_table(rng, *, gaps, regression=False, ordinal=False, most_levels=None):
    """A declaration and a table, in the form of the recorded ones. `gaps` is for the features."""
    rows = int(rng.choice([8, 15, 30, 60, 120, 300, 700]))
    columns, table, signal = [], {}, np.zeros(rows)
    for at in range(rng.integers(1, 7)):
        column = {"name": f"a{at}", "kind": "numeric"}
        if rng.random() < 0.55:
            values = _numbers(rng, rows)
            cells, effect = values.tolist(), np.unique(values, return_inverse=True)[1]
            effect = np.sin(effect / (effect.max() + 1) * rng.uniform(2, 9))
        else:
            # J48 treats a column apart once it has 0.3 levels for each row.
            count = min(rng.choice([2, 3, 4, 6, 9, int(0.3 * rows), rows // 2]), most_levels or rows)
            levels = [f"v{code}" for code in range(count)]
            codes = rng.choice(_some_of(rng, count), rows)
            kind = "ordinal" if ordinal and rng.random() < 0.3 else "nominal"
            column |= {"kind": kind, "levels": levels}
            cells, effect = [levels[code] for code in codes], rng.normal(size=count)[codes]
        signal += effect * rng.choice([0, 1, 2])
        columns.append(column)
        table[column["name"]] = _with_gaps(rng, cells, rng.choice([0, 0, 0.1, 0.4]) * gaps)

    signal += rng.normal(size=rows) * rng.choice([0.1, 0.5, 1.5])
    classes = None if regression else [f"c{code}" for code in range(rng.choice([2, 2, 3, 4, 6]))]
    if classes:
        present = _some_of(rng, len(classes))
        bands = np.quantile(signal, np.sort(rng.uniform(0.1, 0.9, len(present) - 1)))
        y = [classes[code] for code in present[bands.searchsorted(signal)]]
    else:
        y = (signal.round(rng.choice([0, 2, 12])) + 0.5).tolist()  # Not whole, as labels are.
    table["y"] = _with_gaps(rng, y, rng.choice([0, 0, 0.15]))
    if weighted := rng.random() < 0.5:
        kinds = [rng.integers(1, 5, rows), rng.uniform(0.05, 3, rows), rng.integers(1, 9, rows) / 4]
        table["w"] = (kinds[rng.integers(3)] * rng.choice([1.0, 1.0, 0.1, 20.0])).tolist()
    declaration = {"target": "y", "classes": classes, "weight_column": "w" if weighted else None}
    return declaration | {"columns": columns}, table


def _numbers(rng, rows):
    """Distinct, repeated, or in clusters whose spacing is near Weka's 1e-6 and 1e-5."""
    whole = rng.integers(0, rng.choice([2, 5, 20]), rows)
    spacing = rng.choice([4e-7, 1e-6, 3e-6, 1e-5, 1.2e-5])
    kinds = [rng.normal(size=rows), rng.normal(size=rows).round(1), whole * 1.0]
    kinds += [whole + spacing * rng.integers(0, 5, rows), spacing * rng.integers(0, 40, rows)]
    return kinds[rng.integers(len(kinds))]


def _some_of(rng, count):
    """The codes that occur: at times, one that is declared does not."""
    return rng.permutation(count)[: count - (count > 2 and rng.random() < 0.3)]


def _with_gaps(rng, cells, share):
    """The first cell stays, so that no column is empty."""
    return cells[:1] + [None if rng.random() < share else cell for cell in cells[1:]]
