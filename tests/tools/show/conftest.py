import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure


@pytest.fixture
def ax():
    return FigureCanvasAgg(Figure(figsize=(6, 4), dpi=72)).figure.subplots()
