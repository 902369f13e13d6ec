"""All that knows scikit-learn: how an estimator takes weights, is fitted and is scored.

Its modules load scikit-learn, so import them late. It may import `learners` and `_numerics`.
"""
