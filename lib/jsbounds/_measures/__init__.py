"""Two distributions on shared points, so that any divergence is a sum.

Mappings, SciPy's laws, quadrature, and the tails and poles that floats do not reach.
It may import `_numerics`.
"""
