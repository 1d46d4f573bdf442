"""Parts for `missing=`: where does a row go when a test finds it unknown?"""

from functree.growth.missing import fractions, heaviest
from functree.growth.surrogates import surrogates
from functree.tree.surrogates import Surrogate, WithSurrogates

__all__ = ["Surrogate", "WithSurrogates", "fractions", "heaviest", "surrogates"]
