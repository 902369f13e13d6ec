"""The exact laws of (W, Z_i): by enumerating count vectors, or on the weighted mean's lattice.

It may import `divergences`, `problem`, `learners`, `_measures` and `_numerics`.
"""
