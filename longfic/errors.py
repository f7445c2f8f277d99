"""The error that users can act on."""


class LongficError(ValueError):
    """Bad input or a missing resource. The message names the cause and the way out.

    A message, like a note, names an argument as Python spells it: `limit=`, `books="sample"` or
    `option={"gender": "swap"}`, in backticks. The command line prints these as its flags, and no traceback.
    """


class ContextTooLong(LongficError):
    """A request exceeds the model's window, or a server has cut it. Back ends refuse; they never cut."""


class NoRows(LongficError):
    """The chosen books give a config or split nothing."""


def missing_extra(extra: str, need: str) -> LongficError:
    return LongficError(f"{need}. In a clone of longfic: pip install '.[{extra}]'")
