"""The one exception that the command turns into a line of advice."""


class UserError(Exception):
    """Something that the user can put right. Its first line names the cause."""
