"""The one exception for bad input."""


class InputError(ValueError):
    """The input cannot give a trustworthy answer. The message names the cause and the remedy."""
