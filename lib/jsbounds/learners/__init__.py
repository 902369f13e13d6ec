"""Learners. Each one turns a problem into the joint laws of (W, Z_i)."""
