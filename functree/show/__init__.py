"""Text, HTML, DOT, rules and plots."""

from functree.show.text import to_text

__all__ = ["to_text"]
