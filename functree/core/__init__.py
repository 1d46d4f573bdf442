"""What all else stands on: the contracts of parts, the store of columns, and views of it."""
