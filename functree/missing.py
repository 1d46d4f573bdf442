"""Parts for `missing=`: where does a row go when a test finds it unknown?"""

from functree.growth.missing import fractions, heaviest

__all__ = ["fractions", "heaviest"]
