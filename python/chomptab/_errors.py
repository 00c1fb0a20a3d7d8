"""Every error is a `chomptab.Error`, and also of the built-in kind that fits."""


class Error(Exception):
    """Anything that chomptab refuses, or that fails."""


class InvalidError(Error, ValueError):
    """A board, game, position, move or option that makes no sense."""


class TooLargeError(Error, MemoryError, ValueError):
    """A job that would not fit in memory or on disk, or is past a stated limit."""


class BadFileError(Error, ValueError):
    """A table, checkpoint or list that is damaged, unfinished or not understood."""


class FileError(Error, OSError):
    """A file that cannot be read or written."""


class ExistsError(FileError, FileExistsError):
    """An output that exists, and may not be replaced."""


class NotFoundError(FileError, FileNotFoundError):
    """A file or folder that does not exist."""


class AccessError(FileError, PermissionError):
    """A file or folder whose permissions forbid its use."""
