"""Released pickles look for `from_sklearn` here."""

from functree.tools.exchange.sklearn_trees import from_sklearn

__all__ = ["from_sklearn"]
