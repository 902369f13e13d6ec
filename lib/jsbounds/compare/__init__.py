"""What the bounds of the bench are made of: the paper's own, its baselines, and our tools.

It may import `tilting`, `analysis` and all below them.
"""
