"""The refusal of a file that can be read in several ways."""

from collections.abc import Sequence

from pursefold.domain.errors import InvalidInput
from pursefold.domain.text import quoted


class Ambiguous(InvalidInput):
    """Setting the option to one of the answers settles it."""

    def __init__(self, cause: str, option: str, answers: Sequence[str]) -> None:
        super().__init__(f"{cause} Set {option} to {' or '.join(map(quoted, answers))}.")
        self.cause, self.option, self.answers = cause, option, list(map(str, answers))
