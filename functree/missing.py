"""Parts for `missing=`: where does a row go when a test finds it unknown?"""

from functree.parts.routing.by_weight import fractions, heaviest
from functree.parts.routing.surrogates import surrogates
from functree.parts.routing.undivided import undivided
from functree.tree.surrogates import Surrogate, WithSurrogates

__all__ = ["Surrogate", "WithSurrogates", "fractions", "heaviest", "surrogates", "undivided"]
