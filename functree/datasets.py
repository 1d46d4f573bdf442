"""The small tables of the textbooks, as views.

Each has an extra column `id`, the book's row number, which `view.select` can make a feature.
Levels and classes are in the order that reproduces the book's figures.

- Zhou Zhihua, *Machine Learning* (2016), chapter 4: the watermelons, here in English.
- Tan, Steinbach and Kumar, *Introduction to Data Mining* (2005), chapter 4: loans and customers.
- Quinlan, *C4.5: Programs for Machine Learning* (1993): the weather, with Weka's numbers.
"""

from typing import Any

from functree.core.view import View
from functree.engine.dataset import dataset

__all__ = [
    "tan_customers",
    "tan_loan",
    "watermelon_2",
    "watermelon_2a",
    "watermelon_3",
    "watermelon_3a",
    "watermelon_holdout",
    "weather",
]

_WATERMELONS = """
colour  stem    sound    texture  navel   touch  density  sugar  good
green   curled  muffled  clear    sunken  hard   0.697    0.460  yes
dark    curled  dull     clear    sunken  hard   0.774    0.376  yes
dark    curled  muffled  clear    sunken  hard   0.634    0.264  yes
green   curled  dull     clear    sunken  hard   0.608    0.318  yes
pale    curled  muffled  clear    sunken  hard   0.556    0.215  yes
green   bent    muffled  clear    dented  soft   0.403    0.237  yes
dark    bent    muffled  hazy     dented  soft   0.481    0.149  yes
dark    bent    muffled  clear    dented  hard   0.437    0.211  yes
dark    bent    dull     hazy     dented  hard   0.666    0.091  no
green   stiff   crisp    clear    flat    soft   0.243    0.267  no
pale    stiff   crisp    blurred  flat    hard   0.245    0.057  no
pale    curled  muffled  blurred  flat    soft   0.343    0.099  no
green   bent    muffled  hazy     sunken  hard   0.639    0.161  no
pale    bent    dull     hazy     sunken  hard   0.657    0.198  no
dark    bent    muffled  clear    dented  soft   0.360    0.370  no
pale    curled  muffled  blurred  flat    hard   0.593    0.042  no
green   curled  dull     hazy     dented  hard   0.719    0.103  no
"""
_MELON_LEVELS = {
    "colour": ["green", "dark", "pale"],
    "stem": ["curled", "bent", "stiff"],
    "sound": ["muffled", "dull", "crisp"],
    "texture": ["clear", "hazy", "blurred"],
    "navel": ["sunken", "dented", "flat"],
    "touch": ["hard", "soft"],
}
_MELON_GAPS = {
    "colour": [1, 5, 13],
    "stem": [9, 17],
    "sound": [3, 12],
    "texture": [8, 10],
    "navel": [6, 15],
    "touch": [2, 11],
}

_LOANS = """
home_owner  marital_status  annual_income  defaulted
Yes         Single          125            No
No          Married         100            No
No          Single          70             No
Yes         Married         120            No
No          Divorced        95             Yes
No          Married         60             No
Yes         Divorced        220            No
No          Single          85             Yes
No          Married         75             No
No          Single          90             Yes
"""

_CUSTOMERS = """
gender  car_type  shirt_size  class
M       Family    Small       C0
M       Sports    Medium      C0
M       Sports    Medium      C0
M       Sports    Large       C0
M       Sports    XL          C0
M       Sports    XL          C0
F       Sports    Small       C0
F       Sports    Small       C0
F       Sports    Medium      C0
F       Luxury    Large       C0
M       Family    Large       C1
M       Family    XL          C1
M       Family    Medium      C1
M       Luxury    XL          C1
F       Luxury    Small       C1
F       Luxury    Small       C1
F       Luxury    Medium      C1
F       Luxury    Medium      C1
F       Luxury    Medium      C1
F       Luxury    Large       C1
"""

_WEATHER = """
outlook   temperature  humidity  windy  play
sunny     85           85        False  no
sunny     80           90        True   no
overcast  83           86        False  yes
rainy     70           96        False  yes
rainy     68           80        False  yes
rainy     65           70        True   no
overcast  64           65        True   yes
sunny     72           95        False  no
sunny     69           70        False  yes
rainy     75           80        False  yes
sunny     75           70        True   yes
overcast  72           90        True   yes
overcast  81           75        False  yes
rainy     71           91        True   no
"""


def watermelon_2() -> View:
    """Zhou's table 4.1: 17 melons and six nominal features.

    >>> ft.datasets.watermelon_2().schema.names
    ('colour', 'stem', 'sound', 'texture', 'navel', 'touch')
    """
    return watermelon_3().select(_MELON_LEVELS)


def watermelon_2a() -> View:
    """Zhou's table 4.4: table 4.1 with 13 cells missing.

    >>> ft.datasets.watermelon_2a()["colour"][:2]
    array([None, 'dark'], dtype=object)
    """
    columns = _columns(_WATERMELONS)
    for name, ids in _MELON_GAPS.items():
        columns[name] = [None if at in ids else cell for at, cell in enumerate(columns[name], 1)]
    return _view(columns, ["yes", "no"], _MELON_LEVELS).select(_MELON_LEVELS)


def watermelon_3() -> View:
    """Zhou's table 4.3: table 4.1 with density and sugar.

    >>> ft.datasets.watermelon_3().schema.continuous
    ('density', 'sugar')
    """
    return _view(_columns(_WATERMELONS), ["yes", "no"], _MELON_LEVELS)


def watermelon_3a() -> View:
    """Zhou's table 4.5: density and sugar alone.

    >>> ft.datasets.watermelon_3a().schema.names
    ('density', 'sugar')
    """
    return watermelon_3().select(["density", "sugar"])


def watermelon_holdout() -> tuple[View, View]:
    """Zhou's table 4.2, as `(train, held)`. Navel comes first, to win the ties as it does there.

    >>> ft.datasets.watermelon_holdout()[1]["id"]
    array([4, 5, 8, 9, 11, 12, 13], dtype=object)
    """
    melons = watermelon_2().select(["navel", "colour", "stem", "sound", "texture", "touch"])
    held = [number in (4, 5, 8, 9, 11, 12, 13) for number in melons["id"]]
    return melons.filter([not out for out in held]), melons.filter(held)


def tan_loan() -> View:
    """Ten borrowers, with their income in thousands, and whether they defaulted.

    >>> ft.datasets.tan_loan().summary.counts
    (7.0, 3.0)
    """
    levels = {"home_owner": ["Yes", "No"], "marital_status": ["Single", "Married", "Divorced"]}
    return _view(_columns(_LOANS), ["No", "Yes"], levels)


def tan_customers() -> View:
    """Twenty customers, whose shirt size is ordinal.

    >>> ft.datasets.tan_customers().feature("shirt_size").levels
    ('Small', 'Medium', 'Large', 'XL')
    """
    sizes = {"shirt_size": ["Small", "Medium", "Large", "XL"]}
    return _view(_columns(_CUSTOMERS), ["C0", "C1"], {}, sizes)


def weather() -> View:
    """Fourteen days, and whether there was play.

    >>> ft.datasets.weather().summary.counts
    (9.0, 5.0)
    """
    return _view(_columns(_WEATHER), ["yes", "no"], {"outlook": ["sunny", "overcast", "rainy"]})


def _columns(text: str) -> dict[str, list[Any]]:
    header, *rows = (line.split() for line in text.strip().splitlines())
    return {name: [_cell(row[at]) for row in rows] for at, name in enumerate(header)}


def _cell(text: str) -> float | bool | str:
    return float(text) if text[0].isdigit() else {"True": True, "False": False}.get(text, text)


def _view(
    columns: dict[str, list[Any]],
    classes: list[str],
    nominal: dict[str, list[str]],
    ordinal: dict[str, list[str]] | None = None,
) -> View:
    target = list(columns)[-1]
    ids = range(1, len(columns[target]) + 1)
    return dataset(
        {**columns, "id": ids},
        target,
        classes=classes,
        nominal={**nominal, "id": ids},
        ordinal=ordinal or {},
        extras=["id"],
    )
