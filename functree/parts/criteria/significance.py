"""Turning a test statistic into a p-value."""

import math


def chi_square_tail(statistic: float, freedom: int) -> float:
    """P(X >= statistic), by the finite series that whole degrees of freedom allow."""
    half = statistic / 2
    if half <= 0 or freedom < 1:
        return 1.0
    powers = [freedom / 2 - step for step in range(1, freedom // 2 + 1)]
    series = math.fsum(math.exp(a * math.log(half) - half - math.lgamma(a + 1)) for a in powers)
    return min(1.0, series + math.erfc(math.sqrt(half)) * (freedom % 2))


def sidak(p: float, count: int) -> float:
    """The chance that the least of so many independent p-values is this low: 1 - (1 - p)^count."""
    return -math.expm1(count * math.log1p(-p)) if p < 1 else 1.0
