"""What a search found out about a split."""

from collections.abc import Iterable, Iterator, Mapping

from functree.core.errors import ArgumentError, some


class Notes(Mapping[str, float]):
    """Numbers by name, such as a split's score or p-value, that cannot be changed."""

    __slots__ = ("_numbers",)

    def __init__(self, numbers: Mapping[str, float] | Iterable[tuple[str, float]] = ()) -> None:
        try:
            self._numbers = {name + "": float(value) for name, value in dict(numbers).items()}
        except (TypeError, ValueError):
            raise ArgumentError(f"notes must map text to numbers, not {some([numbers])}.") from None

    def __getitem__(self, name: str) -> float:
        return self._numbers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __repr__(self) -> str:
        return repr(self._numbers)


NO_NOTES = Notes()


def as_notes(numbers: Mapping[str, float]) -> Notes:
    """`Notes`, without a copy where there is no need of one."""
    return numbers if isinstance(numbers, Notes) else Notes(numbers)
