"""Where bounds are tried: what they bound, the table that shows them, and the search.

It may import `rivals`, `compare` and all below them.
"""
