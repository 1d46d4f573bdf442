"""Text, HTML, DOT, rules and plots."""

from functree.tools.show.diagram import plot_tree
from functree.tools.show.dot import to_dot
from functree.tools.show.explanation import Explanation, explain
from functree.tools.show.html import to_html
from functree.tools.show.importance import importances
from functree.tools.show.pruning import plot_pruning
from functree.tools.show.regions import plot_regions
from functree.tools.show.rule import Rule, rules
from functree.tools.show.text import to_text

__all__ = [
    "Explanation",
    "Rule",
    "explain",
    "importances",
    "plot_pruning",
    "plot_regions",
    "plot_tree",
    "rules",
    "to_dot",
    "to_html",
    "to_text",
]
