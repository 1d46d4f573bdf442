"""Tools around a model: showing, explaining, measuring and saving it."""
