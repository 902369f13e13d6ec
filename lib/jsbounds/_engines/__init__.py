"""How the laws of (W, Z_i) are computed.

By enumeration, on the weighted mean's lattice, or by simulation with its fits and errors.
"""
