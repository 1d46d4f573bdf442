"""Hunt's algorithm, and the rules that stop it."""
