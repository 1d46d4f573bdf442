"""Trees for censored times: a criterion, a loss, predicted curves, and their concordance."""

from functree.algorithms.survival.concordance import concordance
from functree.algorithms.survival.curves import curves
from functree.algorithms.survival.logrank import logrank
from functree.targets.survival import Brier, LogRankScores
from functree.tools.show.curves import plot_curves

__all__ = ["Brier", "LogRankScores", "concordance", "curves", "logrank", "plot_curves"]
