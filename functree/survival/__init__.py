"""Trees for censored times: a criterion, a loss, predicted curves, and their concordance."""

from functree.show.curves import plot_curves
from functree.survival.concordance import concordance
from functree.survival.logrank import logrank
from functree.targets.survival import Brier, LogRankScores
from functree.tree.curves import curves

__all__ = ["Brier", "LogRankScores", "concordance", "curves", "logrank", "plot_curves"]
