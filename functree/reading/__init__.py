"""From a user's table to a view, and what may be wrong with the table."""
