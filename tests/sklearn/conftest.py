import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def shop():
    """A frame with text and gaps, and labels that follow a rule nine times in ten."""
    rng = np.random.default_rng(0)
    price = rng.uniform(0, 10, 150)
    colour = rng.choice(["red", "green", "blue"], 150)
    sold = ((price < 6) & (colour != "green")) ^ (rng.random(150) < 0.1)
    frame = pd.DataFrame({"price": price, "colour": colour})
    return frame.mask(rng.random(frame.shape) < 0.05), np.where(sold, "sold", "kept")
