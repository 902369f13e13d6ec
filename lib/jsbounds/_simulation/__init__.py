"""The laws of (W, Z_i) from training sets that are drawn, with their errors.

It may import `_exact`, `_fitting` and all that those may import.
"""
