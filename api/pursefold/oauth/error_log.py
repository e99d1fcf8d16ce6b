"""A connector tells its user only that it could not connect, so the log has to say why."""

import logging

from pursefold.domain.text import quoted

_log = logging.getLogger("pursefold.oauth")
logging.getLogger("authlib").setLevel(logging.INFO)  # At DEBUG it writes whole tokens.


def log_error(step: str, cause: str, client_name: str | None = None) -> None:
    """`cause` must hold no code, token or secret."""
    _log.warning("OAuth refused the %s%s: %s", step, f" of {quoted(client_name)}" if client_name else "", cause)
