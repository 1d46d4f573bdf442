"""Labels, names and parts as JSON values, with their types."""

import datetime as dt
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from enum import Enum
from typing import Any

import attrs
import numpy as np

from functree.algorithms.ensembles.losses import Logistic, Softmax, Squared, Tweedie
from functree.algorithms.ensembles.losses import Poisson as PoissonLoss
from functree.algorithms.ensembles.newton import Newton
from functree.algorithms.ensembles.robust import Absolute, Huber, Quantile
from functree.algorithms.j48.tolerance import FirstBestClass, TolerantThreshold
from functree.core.common import parameters_of
from functree.core.errors import ArgumentError, DataError, part_name, some
from functree.core.formulas import Formula
from functree.targets.classes import Costs, Majority
from functree.targets.numbers import Centroid, Mean, Median, Poisson
from functree.targets.survival import Brier, Curve, KaplanMeier, LogRankScores
from functree.tools.exchange.parts import Among, Objective
from functree.tools.storage.syntax import from_base64, to_base64
from functree.tree.predicates import Intervals, IsMissing, Levels, Linear, MissingTo, Threshold
from functree.tree.surrogates import Surrogate, WithSurrogates

# These names, and the names of these classes' fields, are part of the format.
BUILT_IN: Mapping[str, type] = {
    "ft.Threshold": Threshold,
    "ft.Intervals": Intervals,
    "ft.Levels": Levels,
    "ft.IsMissing": IsMissing,
    "ft.MissingTo": MissingTo,
    "ft.Linear": Linear,
    "ft.Formula": Formula,
    "ft.Majority": Majority,
    "ft.Costs": Costs,
    "ft.Mean": Mean,
    "ft.Median": Median,
    "ft.weka.TolerantThreshold": TolerantThreshold,
    "ft.weka.FirstBestClass": FirstBestClass,
    "ft.targets.Centroid": Centroid,
    "ft.targets.KaplanMeier": KaplanMeier,
    "ft.targets.Curve": Curve,
    "ft.missing.Surrogate": Surrogate,
    "ft.missing.WithSurrogates": WithSurrogates,
    "ft.survival.Brier": Brier,
    "ft.survival.LogRankScores": LogRankScores,
    "ft.targets.Poisson": Poisson,
    "ft.ensemble.Newton": Newton,
    "ft.ensemble.Squared": Squared,
    "ft.ensemble.Logistic": Logistic,
    "ft.ensemble.Softmax": Softmax,
    "ft.ensemble.Absolute": Absolute,
    "ft.ensemble.Quantile": Quantile,
    "ft.ensemble.Huber": Huber,
    "ft.ensemble.Poisson": PoissonLoss,
    "ft.ensemble.Tweedie": Tweedie,
    "ft.exchange.Among": Among,
    "ft.exchange.Objective": Objective,
}

# Each tag's type, with how to write and read it. A datetime is a date too, so it comes first.
_SCALARS: Mapping[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float": (float, repr, float),
    "decimal": (Decimal, str, Decimal),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "datetime": (dt.datetime, dt.datetime.isoformat, dt.datetime.fromisoformat),
    "date": (dt.date, dt.date.isoformat, dt.date.fromisoformat),
    "time": (dt.time, dt.time.isoformat, dt.time.fromisoformat),
    "timedelta": (
        dt.timedelta,
        lambda span: [span.days, span.seconds, span.microseconds],
        lambda parts: dt.timedelta(*parts),
    ),
}
_COLLECTIONS: Mapping[str, type] = {"list": list, "frozenset": frozenset, "dict": dict}


class Codec:
    """Writes and reads values, knowing the built-in parts and the user's `types`, and no others.

    With `packs`, it writes bytes and long runs of floats, such as a curve's, in base64.
    """

    def __init__(self, types: Mapping[str, Any] | None, *, packs: bool = False) -> None:
        types = {} if types is None else types
        if not isinstance(types, Mapping) or any(
            not isinstance(name, str) or name.startswith("ft.") for name in types
        ):
            raise ArgumentError(
                "types must map names, which do not start with 'ft.', to your own classes and "
                f"functions, as in {{'Ring': Ring}}; it is {some([types])}."
            )
        self._types = {**types, **BUILT_IN}
        self._names = {id(part): name for name, part in self._types.items()}
        self.packs = packs

    def write(self, value: Any) -> Any:
        """Turn a value into lists, dicts, text and finite numbers."""
        kind = type(value)
        if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
            return value
        if self.packs and kind is bytes:
            return {"base64": to_base64(value)}
        if self.packs and kind is tuple and len(value) > 8 and set(map(type, value)) == {float}:
            return {"floats": to_base64(np.array(value, "<f8").data)}
        if kind is tuple:
            return [self.write(item) for item in value]
        if isinstance(value, np.number | np.bool_ | np.str_):
            return self.write(value.item())
        if kind in _COLLECTIONS.values():
            items = sorted(value, key=repr) if kind is frozenset else value
            items = value.items() if kind is dict else items
            return {kind.__name__: [self.write(item) for item in items]}
        if id(value) in self._names:
            return {"named": self._names[id(value)]}
        if id(kind) in self._names:
            return self._write_instance(self._names[id(kind)], value)
        for tag, (scalar, write, read) in _SCALARS.items():
            exact = isinstance(value, scalar) and not isinstance(value, Enum)
            if exact and (value != value or read(write(value)) == value):
                return {tag: write(value)}
        name = getattr(value, "__name__", kind.__name__)
        raise ArgumentError(
            f"The tree holds {part_name(value)}, which functree does not know. List it, or its "
            f"class, for both dumps and loads: types={{{name!r}: {name}}}."
        )

    def _write_instance(self, name: str, value: Any) -> dict[str, Any]:
        written = {"type": name, "fields": self._write_fields(value)}
        if name not in BUILT_IN:
            again = self.read(written)
            unequal = _overrides(value, "__eq__") and again != value
            if unequal or self._write_fields(again) != written["fields"]:
                raise ArgumentError(
                    f"{value!r} cannot be saved: its arguments do not make it again."
                )
        return written

    def _write_fields(self, value: Any) -> Any:
        if isinstance(fields := _fields(value), dict):
            return {key: self.write(fields[key]) for key in fields}
        return [self.write(each) for each in fields]

    def read(self, written: Any) -> Any:
        """Undo `write`. The only code that this runs is that of the classes that it knows."""
        match written:
            case list():
                return tuple(map(self.read, written))
            case {"type": str(name), "fields": dict(fields)} if len(written) == 2:
                return self._make(name, (), {key: self.read(fields[key]) for key in fields})
            case {"type": str(name), "fields": list(fields)} if len(written) == 2:
                return self._make(name, self.read(fields), {})
            case {"named": str(name)} if len(written) == 1 and name not in BUILT_IN:
                return self._known(name)
            case dict():
                return self._read_tagged(written)
        return written

    def read_tuple(self, written: Any) -> tuple[Any, ...]:
        """Read what must be a tuple."""
        if not isinstance(value := self.read(written), tuple):
            raise DataError(f"Expected a list, not {some([written])}.")
        return value

    def _read_tagged(self, written: dict[str, Any]) -> Any:
        if len(written) == 1:
            ((tag, content),) = written.items()
            if tag in _SCALARS:
                _, _, read = _SCALARS[tag]
                return read(content)
            if tag == "base64":
                return from_base64(content)
            if tag == "floats":
                return tuple(np.frombuffer(from_base64(content), "<f8").tolist())
            if tag in _COLLECTIONS and isinstance(content, list):
                return _COLLECTIONS[tag](self.read(content))
        raise DataError(f"{some([written])} is no value of the format.")

    def _make(self, name: str, in_order: tuple[Any, ...], by_name: dict[str, Any]) -> Any:
        if not isinstance(kind := self._known(name), type):
            raise DataError(f"It needs {name!r} to be a class, but types has {part_name(kind)}.")
        value = kind(*in_order, **by_name)
        if name in BUILT_IN:
            # A list where a name belongs would otherwise fail only when the tree is used.
            hash(getattr(value, "feature", None))
            hash(getattr(value, "inputs", None))
        return value

    def _known(self, name: str) -> Any:
        if name not in self._types:
            raise DataError(f"It holds the part {name!r}: list it, as in types={{{name!r}: ...}}.")
        return self._types[name]


def _overrides(value: Any, method: str) -> bool:
    return getattr(type(value), method) is not getattr(object, method)


def _fields(value: Any) -> dict[str, Any] | tuple[Any, ...]:
    """The arguments that make an instance again, by name or in order."""
    kind = type(value)
    if isinstance(value, Enum):
        return {"value": value.value}
    if hasattr(value, "ordinal") and hasattr(value, "freqstr"):  # A pandas Period.
        return {"ordinal": value.ordinal, "freq": value.freqstr}
    if attrs.has(kind):
        return {f.alias: getattr(value, f.name) for f in attrs.fields(kind) if f.init}
    if _overrides(value, "__reduce__"):
        match value.__reduce__():
            case (maker, tuple(arguments)) if maker is kind:
                return arguments
    try:
        return {name: getattr(value, name) for name in parameters_of(kind)}
    except (AttributeError, ValueError):
        raise ArgumentError(
            f"The class {kind.__name__} cannot be saved: it must keep each argument of its "
            "constructor under that argument's name, as attrs classes and dataclasses do. Or list "
            "the object itself in types."
        ) from None
