"""The free parameters inside the paper's bounds: α2 in Eq. (8), and λ in Eq. (32).

It serves `bounds` alone, and may import `_numerics`.
"""
