"""What starts from a user's tables: reading them, and choosing γ from them.

The modules here are those that the manual names. They may import `rivals` and all below it.
"""
