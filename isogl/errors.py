"""The errors that isogl raises."""


class IsoglError(Exception):
    """The base of every error that bad input or a missing driver causes."""


class DriverError(IsoglError):
    """OpenGL is missing, too old, or has failed."""


class UnknownIdError(IsoglError, KeyError):
    """A scene holds no shape with that id."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes
