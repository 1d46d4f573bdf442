"""The kinds of part that an algorithm is composed of, each with its built-in examples."""
