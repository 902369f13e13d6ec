"""Other bounds on the same gap, the table that shows them, and the search that tests them.

It may import `tilting`, `analysis` and all below them.
"""
