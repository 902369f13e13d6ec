"""From a file as people save it to cells, numbers and words, without its totals.

It knows no statistics, and imports nothing else of `data`.
"""
