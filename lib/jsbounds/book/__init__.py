"""What turns the chapters into a book. There is no mathematics here."""

GLUE_PREFIX = (
    "application/papermill.record/"  # marks an output that holds a value for the prose
)


class BookError(Exception):
    """A failure to report in a few lines, with no traceback."""
