"""Errors whose message, one line, names the cause and the remedy."""


class FluxError(Exception):
    """Something that flux was asked to do cannot be done. The command exits with 1."""


class UsageError(FluxError):
    """The call itself is wrong: a missing file, a bad value. The command exits with 2."""


class CorpusError(FluxError):
    """A corpus is in use, damaged, or from a newer version."""
