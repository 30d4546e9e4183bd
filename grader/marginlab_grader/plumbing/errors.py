"""The one exception that the command turns into a line of advice."""


class UserError(Exception):
    """Something that the user can put right. Its text is one line, and names the cause."""
