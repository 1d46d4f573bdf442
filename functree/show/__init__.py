"""Text, HTML, DOT, rules and plots."""

from functree.show.diagram import plot_tree
from functree.show.dot import to_dot
from functree.show.explanation import Explanation, explain
from functree.show.html import to_html
from functree.show.importance import importances
from functree.show.pruning import plot_pruning
from functree.show.regions import plot_regions
from functree.show.rule import Rule, rules
from functree.show.text import to_text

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
