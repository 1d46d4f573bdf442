from tests.sklearn.conftest import shop

__all__ = ["shop"]
