"""The compiled recursions. They see transitions and tables of likelihoods, never a model.

Each takes one block: `rows[t]` is the row of `table` that holds the likelihoods of position t, and
sequence s, which is not empty, covers positions `bounds[s]` to `bounds[s + 1]`.

Numba's cache watches only a kernel's own file: after changing `simd`, or the limits in `scaled`,
delete this folder's `__pycache__`.
"""
