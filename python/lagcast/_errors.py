"""What a call raises and warns of."""

from collections.abc import Mapping, Sequence


class LagcastError(Exception):
    """No answer was given.

    `code` is the API's, and is stable. `choices` has, for each option that would settle an ambiguity, its values.
    """

    def __init__(self, detail: str, code: str = "internal", choices: Mapping[str, Sequence[str]] | None = None) -> None:
        super().__init__(detail)
        self.code = code
        self.choices = dict(choices or {})


class InputError(LagcastError, ValueError):
    """The frame or an option is wrong, ambiguous or past a limit."""


class LagcastWarning(UserWarning):
    """Something to know about an answer that was still given.

    `code` is the API's. With `keys_failed`, `errors` says why each of those keys has no rows.
    """

    def __init__(self, message: str, code: str = "", errors: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.errors = dict(errors or {})
