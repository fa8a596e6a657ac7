"""Why a file cannot be read or cut."""


class FormatError(Exception):
    """The file is cut off or contradicts itself."""


class NotUnderstood(FormatError):
    """The file may be sound, but it uses a form that we do not know."""


class OverLimit(FormatError):
    """The file asks for more memory, disk or time than any real one needs."""


class Refusal(Exception):
    """The command cannot do what was asked."""
