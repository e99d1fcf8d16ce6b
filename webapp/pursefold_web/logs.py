"""Logs, as one JSON object a line on standard error."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().strip(),
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            entry["error"] = _described(error)
        return json.dumps({name: value for name, value in entry.items() if value is not None})


def _described(error: BaseException) -> dict[str, Any]:
    """Its kind and where it arose, but not its message, which may quote an amount or a payee."""
    frames = traceback.extract_tb(error.__traceback__)
    causes = error.exceptions if isinstance(error, BaseExceptionGroup) else filter(None, [error.__cause__])
    return {
        "kind": f"{type(error).__module__}.{type(error).__qualname__}",
        "stack": [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames],
        "causes": [_described(cause) for cause in causes],
    }


def log_config(level: str) -> dict[str, Any]:
    """Libraries stay at warnings: below that, some of them log addresses and bodies."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": f"{__name__}.{JsonLines.__name__}"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": "ERROR" if level == "error" else "WARNING"},
        "loggers": {name: {"level": level.upper()} for name in ("pursefold", "pursefold_web")},
    }
