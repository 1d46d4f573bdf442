"""Text that is sized in data units. This module imports matplotlib, so it is imported on use."""

from typing import Any

from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from functree.tools.show.canvas import LINE_SPACING


class Lettering(Text):
    """Text that stays inside its box when the axes are resized or zoomed."""

    def __init__(self, text: str, height: float, **style: Any) -> None:
        super().__init__(0, 0, text, size=height, ha="center", va="center", **style)
        self.height = height
        self.set_in_layout(False)

    def extent(self) -> tuple[float, float]:
        """The width and height in data units, before it is first drawn."""
        lines = self.get_text().split("\n")
        font = self.get_fontproperties()
        widths = (text_to_path.get_text_width_height_descent(x, font, False)[0] for x in lines)
        return max(widths), LINE_SPACING * self.height * len(lines)

    def draw(self, renderer: RendererBase) -> None:
        (_, low), (_, high) = self.get_transform().transform([(0, 0), (0, self.height)])
        points = abs(high - low) / renderer.points_to_pixels(1.0)
        if points >= 1:  # matplotlib draws nothing smaller, so it would spill over its box.
            # Through the font, since `set_size` would ask for yet another draw.
            self.get_fontproperties().set_size(points)
            super().draw(renderer)
