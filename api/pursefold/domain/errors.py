"""Why a request was refused. Each message is written for the person or the model that sent it."""


class Refusal(Exception):
    """The request was turned down, and nothing was written."""


class InvalidInput(Refusal):
    pass


class NotFound(Refusal):
    """Also the answer for what exists in a budget that the caller cannot reach."""


class Unauthenticated(Refusal):
    pass


class Forbidden(Refusal):
    pass


class TooLarge(Refusal):
    pass


class TooOften(Refusal):
    def __init__(self, message: str, wait_seconds: int) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


class Unavailable(Refusal):
    """The request may be fine, but the database cannot serve it just now."""


class Conflict(Refusal):
    """The request is well formed, but what the budget holds stands in its way."""


class Duplicate(Conflict):
    def __init__(self, message: str, existing_id: str) -> None:
        super().__init__(message)
        self.existing_id = existing_id


class ConfirmationNeeded(Conflict):
    """The message previews what a delete would remove."""
