"""The errors that users are meant to see."""


class DataError(ValueError):
    """Bad input. The message names the file, the place and the cause; commands exit with 1."""


class OptionError(DataError):
    """Options that contradict each other; commands exit with 2."""
