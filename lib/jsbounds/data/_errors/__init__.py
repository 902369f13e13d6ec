"""Honest errors from real rows: their order, copies and groups, the folds, and the verdict.

It may import `advice`, `_reading` and `_numerics`.
"""
