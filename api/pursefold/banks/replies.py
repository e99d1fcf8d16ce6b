"""Reading what providers send. Whatever does not fit becomes a BankError that repeats none of it."""

import datetime as dt
import json
import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Annotated, Any, TypeVar

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from pursefold.banks.errors import BankError, SyncError, not_listed
from pursefold.banks.protocol import Feed, Feeds
from pursefold.domain import limits
from pursefold.domain.messages import Message, joined, message
from pursefold.outbound import Fetched

T = TypeVar("T")

MOST_PAGES = 200
MOST_TRANSACTIONS = 50_000

_USUAL_WAIT = dt.timedelta(hours=1)
_LONGEST_WAIT = dt.timedelta(days=1)
_QUOTED_CHARACTERS = 300
_PLACEHOLDER = re.compile(r"not[ _-]?(?:provided|available)|nonref|n/a|null|none|unknown|undefined|[0\W_]+", re.I)
_CARD_NUMBER = re.compile(r"CARD-\d+")


def _one_line(value: Any) -> Any:
    """Banks pad their text, cut it in the middle of a character, and send control codes."""
    if not isinstance(value, str):
        return value
    printable = value if value.isprintable() else "".join(one if one.isprintable() else " " for one in value)
    return " ".join(printable.split())[: limits.NOTE_CHARACTERS] or None


Text = Annotated[str | None, BeforeValidator(_one_line)]
Id = Annotated[str, Field(max_length=500), BeforeValidator(_one_line)]
Token = Annotated[str, Field(pattern=r"^[!-~]+$")]  # fit for a header
Cursor = Annotated[str, Field(pattern=r"^[ -~]*$")] | None
Amount = Annotated[Decimal, Field(allow_inf_nan=False, gt=-(10**15), lt=10**15)]
Moment = Annotated[
    AwareDatetime, Field(ge=dt.datetime(1900, 1, 2, tzinfo=dt.UTC), lt=dt.datetime(2200, 1, 1, tzinfo=dt.UTC))
]
# The day as it is written, whatever time and offset follow it.
Day = Annotated[
    dt.date | None, BeforeValidator(lambda value: (value[:10] or None) if isinstance(value, str) else value)
]


class Shape(BaseModel):
    """The part of a reply that we use."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


ShapeT = TypeVar("ShapeT", bound=Shape)


def read(shape: type[ShapeT], reply: Fetched) -> ShapeT:
    return fitted(shape, _json(reply))


def read_list(shape: type[ShapeT], reply: Fetched) -> list[ShapeT]:
    if not isinstance(data := _json(reply), list):
        raise unreadable(message("it is not a list"))
    return [fitted(shape, item) for item in data]


def _json(reply: Fetched) -> Any:
    try:
        return json.loads(reply.body, parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError):
        raise unreadable(message("it is not JSON")) from None


def fitted(shape: type[ShapeT], data: Any) -> ShapeT:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise unreadable(
            message("{field:q} is missing or wrong", field=field) if field else message("it has another form")
        ) from None


def each_fitted(shape: type[ShapeT], items: Iterable[Any]) -> list[ShapeT | BankError]:
    """For a list of accounts, in which a malformed one must spoil no other."""
    found: list[ShapeT | BankError] = []
    for item in items:
        try:
            found.append(fitted(shape, item))
        except BankError as error:
            found.append(error)
    return found


def listed(accounts: Iterable[T | BankError], is_it: Callable[[T], bool]) -> T:
    """An account that is not among the readable ones may be one of the others."""
    fault = not_listed()
    for account in accounts:
        if isinstance(account, BankError):
            fault = account
        elif is_it(account):
            return account
    raise fault


def read_error_body(shape: type[ShapeT], reply: Fetched) -> ShapeT:
    """For a shape whose fields are all optional: an error may come from a proxy, in any form."""
    try:
        return read(shape, reply)
    except BankError:
        return shape()


def unreadable(cause: Message) -> BankError:
    return BankError(SyncError.UNREADABLE, message("The provider's reply could not be read: {cause}.", cause=cause))


def saying(sentence: Message, said: str | None) -> Message:
    return joined([sentence, said and message("It says: {said:q}", said=said[:_QUOTED_CHARACTERS])])


def rate_limit(wait: dt.timedelta) -> BankError:
    return BankError(SyncError.RATE_LIMIT, message("The provider has had too many requests."), min(wait, _LONGEST_WAIT))


def error_for(reply: Fetched, said: str | None, wait_headers: Iterable[str] = ()) -> BankError:
    """What a status means where the provider gives it no meaning of its own."""
    if reply.status == 429:
        waits = (reply.headers.get(name, "") for name in (*wait_headers, "Retry-After"))
        return rate_limit(next((dt.timedelta(seconds=int(one[:9])) for one in waits if one.isdecimal()), _USUAL_WAIT))
    if reply.status in (401, 403):
        return BankError(SyncError.CREDENTIALS, saying(message("The provider does not accept the credentials."), said))
    if reply.status == 402:
        return BankError(SyncError.AT_PROVIDER, saying(message("The provider asks for payment."), said))
    return BankError(
        SyncError.UNAVAILABLE, saying(message("The provider answered with status {status}.", status=reply.status), said)
    )


def all_pages(page_at: Callable[[str | None], tuple[list[T], str | None]]) -> list[T]:
    """`page_at` gives a page's transactions and the next cursor. An empty page need not be the last."""
    transactions, cursor = page_at(None)
    seen: set[str] = set()
    while cursor:
        if cursor in seen or len(seen) >= MOST_PAGES or len(transactions) > MOST_TRANSACTIONS:
            raise unreadable(message("its pages do not end"))
        seen.add(cursor)
        more, cursor = page_at(cursor)
        transactions += more
    return transactions


def one_by_one(wanted: Mapping[str, dt.date], feed_of: Callable[[str, dt.date], Feed]) -> Feeds:
    """So that an account which fails holds up no other."""
    for key, since in wanted.items():
        try:
            yield key, feed_of(key, since)
        except BankError as error:
            yield key, error


def is_placeholder(text: str) -> bool:
    """What banks write in a field that they must fill and have nothing for."""
    return _PLACEHOLDER.fullmatch(text) is not None


def first_name(*parties: str | None) -> str | None:
    """The first that names somebody. Wise gives the number of a card payment in place of the shop."""
    return next((one for one in parties if one and not (is_placeholder(one) or _CARD_NUMBER.fullmatch(one))), None)


def payee_and_notes(party: str | None, text: str | None) -> tuple[str | None, str | None]:
    """Where the bank names nobody, its text stands in for the payee."""
    return (party, text if text != party else None) if party else (text, None)
