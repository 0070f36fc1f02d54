"""Faults that the user can mend. The command line prints them without a traceback."""


class UserError(Exception):
    """A fault in what the user asked for or supplied; the message names the cause and the fix."""


class CohortError(UserError):
    """A fault in a cohort's description or files."""
