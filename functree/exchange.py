"""Models from other libraries, as ordinary functree models."""

__all__: list[str] = []
