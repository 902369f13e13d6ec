"""Numerical groundwork that knows nothing of the paper.

Checks on arguments, size limits, exact numbers, edges at 0 and ∞, and searches along a line.
It imports nothing else of the package.
"""
