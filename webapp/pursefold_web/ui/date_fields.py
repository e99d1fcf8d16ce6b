"""Reading date fields, which are typed in the page's locale. Operations and addresses get ISO dates."""

from contextlib import suppress

from pursefold.core import clock
from pursefold.domain.dates import parse_day, period_named
from pursefold.domain.errors import InvalidInput
from pursefold.domain.months import CALENDAR_MONTHS
from pursefold_web.ui.forms import FieldError, Form, blaming
from pursefold_web.ui.visits import current_locale


def typed_date(form: Form, field: str = "date") -> str:
    with blaming(field):
        return current_locale().read_day(form[field]).isoformat()


def optional_date(form: Form, field: str) -> str | None:
    return typed_date(form, field) if form[field].strip() else None


def typed_range(form: Form) -> dict[str, str]:
    """The ends that are filled in. An address or a saved filter may also name a period, such as "last month"."""
    return {field: _end_of_range(form, field) for field in ("start_date", "end_date") if form[field].strip()}


def _end_of_range(form: Form, field: str) -> str:
    try:
        return typed_date(form, field)
    except FieldError:
        today = clock.now().date()
        with suppress(InvalidInput):  # Only whether it reads as a period counts here. The operation finds its days.
            if period_named(form[field], CALENDAR_MONTHS, today) or parse_day(form[field], today):
                return form[field]
        raise
