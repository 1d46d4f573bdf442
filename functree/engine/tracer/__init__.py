"""Turn a NumPy function into machine code, by recording what it does to unknown numbers.

From the bottom up:

- `scalars` has the unknown numbers, and the tape on which operations on them are written.
- `ufuncs` and `arrays` say what NumPy's functions do, in terms of those operations.
- `tracing` has `Traced`, the array that a user's function is given.
- `graph` hands out the inputs of a trace, and makes a `Program` of its result.
- `assembly` writes a program in LLVM's language, with the logarithms and powers of `elementary`.
- `machine` compiles that.
"""
