"""A message is a code with parameters, which each reader gets in their own way."""

import ast
import json
from datetime import date
from decimal import Decimal
from gettext import NullTranslations
from pathlib import Path

import pytest
from babel import Locale

import pursefold_web.app
from pursefold.domain.errors import Refusal
from pursefold.domain.messages import Message, by_reader, counted, joined, message, plural
from pursefold_web.locales.formats import PageLocale

GERMAN = PageLocale(Locale("de", "DE"))
PAID = message(
    "Paid {amount} to {payee:q} ({id:id}) on {day} for {month:month}: {lines}.",
    amount=Decimal("-1234.50"),
    payee='The "{id}" 2026-01-02 shop',
    id="t_4k2m9x0qv7ab",
    day=date(2026, 3, 5),
    month="2026-03",
    lines=counted(1200, "line"),
)
ADVISED = joined([PAID, by_reader(programs=message("Set unlock to true."))])


def test_a_program_gets_english_with_ids_and_iso_dates():
    assert ADVISED == (
        'Paid -1234.50 to "The \\"{id}\\" 2026-01-02 shop" (t_4k2m9x0qv7ab) on 2026-03-05 for 2026-03: 1,200 lines. '
        "Set unlock to true."
    )


def test_a_person_gets_their_locale_with_no_id_and_their_own_text_unchanged():
    worded = GERMAN.word(ADVISED)
    assert worded.startswith("Paid −1.234,50 to ")
    assert worded.endswith('2026-01-02 shop" on 05.03.2026 for März 2026: 1.200 lines.')


def test_it_is_stored_and_read_back_whole():
    stored = Message.from_json(json.loads(json.dumps(ADVISED.to_json())))
    assert (stored, GERMAN.word(stored)) == (ADVISED, GERMAN.word(ADVISED))


def test_a_catalogue_words_it_with_its_own_order_and_plurals():
    class Catalogue(NullTranslations):
        def ngettext(self, one, many, count):
            return "Am {day} " + ("eine Buchung" if count == 1 else "{count:,} Buchungen")

    reader = PageLocale(Locale("de", "DE"))
    reader.translations = Catalogue()
    added = (plural("{count:,} on {day}", "{count:,} on {day}", count, day=date(2026, 3, 5)) for count in (1, 2000))
    assert list(map(reader.word, added)) == ["Am 05.03.2026 eine Buchung", "Am 05.03.2026 2.000 Buchungen"]


def kinds_of(kind):
    return {kind.__name__}.union(*map(kinds_of, kind.__subclasses__()))


def is_put_together(node):
    calls_text = isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("format", "join")
    parts = [node.body, node.orelse] if isinstance(node, ast.IfExp) else []
    return calls_text or isinstance(node, ast.JoinedStr | ast.BinOp) or any(map(is_put_together, parts))


def glued_messages(source):
    takers = kinds_of(Refusal) | {"message", "plural", "record", "say"}
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    named = (call for call in calls if getattr(call.func, "id", getattr(call.func, "attr", "")) in takers)
    # An error beside a field names the field first.
    codes = (call.args[getattr(call.func, "id", "") == "FieldError" :][:1] for call in named)
    return [code.lineno for first in codes for code in first if is_put_together(code)]


@pytest.mark.parametrize("call", ['Conflict(f"No {x}")', 'change.record("No " + x)', 'message("{}".format(x))'])
def test_a_glued_message_is_found(call):
    assert glued_messages(call) == [1]


def test_no_message_is_glued_together():
    root = Path(pursefold_web.app.__file__).parents[2]
    files = [
        file for folder in ("api", "webapp") for file in (root / folder).rglob("*.py") if file.name != "messages.py"
    ]
    assert len(files) > 100
    assert [f"{file.relative_to(root)}:{line}" for file in files for line in glued_messages(file.read_text())] == []
