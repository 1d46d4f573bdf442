"""The checkers. Each returns nothing, or raises an `AssertionError` with a small counterexample.

They share these options:

- `waive`: the names of laws to leave out.
- `also`: laws of your own. Each takes the part, and then any of its example's values by name.
- `data`: a strategy of views, or one view to resample. By default it is `strategies.views`, for
  the tasks that the part accepts.
- `examples` and `seed`: how many examples to try, and which.
"""
