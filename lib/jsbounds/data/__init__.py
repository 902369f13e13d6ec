"""What starts from a user's tables: reading them, and choosing γ from them."""
