"""What turns the chapters into a book. There is no mathematics here."""

# Marks an output that holds a value for the prose.
GLUE_PREFIX = "application/papermill.record/"


class BookError(Exception):
    """A failure to report in a few lines, with no traceback."""
