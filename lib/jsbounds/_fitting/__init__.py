"""All that knows scikit-learn: how an estimator takes weights, is fitted and is scored.

`estimators` and `routing` load scikit-learn, so import them late. It may import `_numerics`.
"""
