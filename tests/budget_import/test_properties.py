"""Seeded: random exports in random dialects are read back exactly, and damaged ones are read or refused."""

import datetime as dt
import json
import random
from collections import Counter
from decimal import Decimal

import pytest

from tests.support.actual_export import zipped
from tests.support.moving import (
    MINT,
    MONARCH,
    REGISTER,
    Moved,
    YnabPlan,
    archive_of,
    send,
    table,
    tracker_database,
    unzipped,
)
from tests.support.rest import Household
from tests.support.samples import furnish

PAYEES = ["Café Müller", 'The "Best", Ltd; Co', "O'Brien", "<b>Shop</b>", "Crème brûlée à emporter", "1234"]
NOTES = ["", "two\nlines", "a, b; c\td", "50% off"]
DATES = ["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d %b %Y", "%Y/%m/%d"]


def random_rows(chance):
    """Date, account, payee, cents, category and notes. The first has a day that settles the order."""
    days = [dt.date(2025, 1, 25), *(dt.date(2025, 1, 1) + dt.timedelta(chance.randrange(400)) for _ in range(25))]
    return [
        (
            *(day, chance.choice(["Bank", "Joint, old"]), chance.choice(PAYEES)),
            chance.choice([-1, -1, 1]) * chance.randrange(1, 10 ** chance.randrange(2, 9)),
            *(chance.choice(["Food", "Électricité"]), chance.choice(NOTES)),
        )
        for day in days
    ]


class Dialect:
    def __init__(self, chance):
        self.chance, self.dates = chance, chance.choice(DATES)
        self.marks = str.maketrans(",.", chance.choice([",.", ".,", " ,", "'."]))
        self.sign = chance.choice(["{}", "${}", "{} €", "kr {}"])

    def day(self, day):
        return day.strftime(self.dates)

    def amount(self, cents):
        return "-" * (cents < 0) + self.sign.format(f"{Decimal(abs(cents)).scaleb(-2):,}".translate(self.marks))

    def table(self, headings, rows):
        pick, order = self.chance.choice, self.chance.sample(range(len(rows[0])), len(rows[0]))
        headings, *rows = ([row[at] for at in order] for row in [headings.split(","), *rows])
        rows.insert(pick(range(len(rows))), [])
        above = pick([[], [["My money"], []]])
        headings = pick([str, str.upper, str.lower])(",".join(headings))
        return table(headings, rows, pick(",;\t"), pick(["utf-8", "utf-8-sig", "utf-16"]), above)


def as_monarch(rows, say):
    cells = [
        [say.day(d), payee, cat, account, "", notes, say.amount(n), ""] for d, account, payee, n, cat, notes in rows
    ]
    return say.table(MONARCH, cells)


def as_mint(rows, say):
    cells = [
        [say.day(day), payee, "", say.amount(abs(cents)), "debit" if cents < 0 else "credit", cat, account, "", notes]
        for day, account, payee, cents, cat, notes in rows
    ]
    return say.table(MINT, cells)


def as_ynab_table(rows, say):
    cells = [
        [account, "", say.day(day), payee, "", "Living", cat, notes, say.amount(max(-n, 0)), say.amount(max(n, 0)), ""]
        for day, account, payee, n, cat, notes in rows
    ]
    return say.table(REGISTER, cells)


def as_ynab_json(rows, _):
    plan = YnabPlan()
    plan.account("Bank"), plan.account("Joint, old"), plan.category("Électricité", "Living")
    plan["payees"] += [{"id": name, "name": name} for name in PAYEES]
    plan.month("2025-01", 0, Food=(1000, -1000))
    for day, account, payee, cents, category, notes in rows:
        plan.add(cents * 10, category, str(day), account, payee_id=payee, memo=notes)
    return plan.json()


def as_tracker(rows, _):
    return tracker_database([(str(day), -cents / 100, "all", cat, notes) for day, _, _, cents, cat, notes in rows])


WRITERS = pytest.mark.parametrize("write", [as_monarch, as_mint, as_ynab_table, as_ynab_json, as_tracker])


def read_back(home):
    return Counter(
        (
            *(dt.date.fromisoformat(row["date"]), row["account"], row["payee"], int(Decimal(row["amount"]) * 100)),
            *(row["lines"][0]["category"], row["notes"] or ""),
        )
        for row in home.rows()
    )


@WRITERS
@pytest.mark.parametrize("seed", range(4))
def test_what_was_written_is_read_back_and_survives_the_archive(user, write, seed):
    chance = random.Random(f"{write.__name__} {seed}")
    rows = random_rows(chance)
    home = Moved(user, write(rows, Dialect(chance)))
    expected = Counter((row[0], "Cash", None, *row[3:]) if write is as_tracker else row for row in rows)
    assert read_back(home) == expected
    if seed == 0:
        assert Moved(user, archive_of(home)).rows() == home.rows()


def damaged(content, chance):
    changed = bytearray(content)
    at = chance.choice([at for at, byte in enumerate(content) if byte])
    changed[at : chance.choice([at, at + 1, at + 9, len(content)])] = chance.randbytes(chance.randrange(3))
    return bytes(changed)


def outcome(user, content):
    response = send(user, content)
    assert response.status_code in (201, 413, 422), response.text
    if response.status_code != 201:
        assert response.json()["detail"]
        return None
    home = Household(user, user.api().token, response.json()["id"])
    assert home.faults() == []
    return home


@WRITERS
def test_a_damaged_export_is_read_or_refused(user, write):
    chance = random.Random(write.__name__)
    content = write(random_rows(chance)[:6], Dialect(chance))
    tries = [damaged(zipped({"a": content}) if turn % 4 == 0 else content, chance) for turn in range(16)]
    assert None in [outcome(user, one) for one in tries]


def with_one_value_changed(value, chance):
    if isinstance(value, dict | list) and value and chance.random() < 0.9:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = with_one_value_changed(value[key], chance)
        return value
    return chance.choice([None, "", "x", -1, 0, 2**70, 1.5, True, [], {}, "2026-02-30", "is", "amount", "\0"])


def test_an_archive_with_any_value_changed_works_or_is_refused(user):
    chance, files = random.Random(1), unzipped(archive_of(furnish(user.new_household())))
    names, kept = [name for name, text in files.items() if text and name.endswith(".jsonl")], 0
    for name in [*names, *["rules.jsonl", "schedules.jsonl"] * 12]:
        rows = [json.loads(line) for line in files[name].splitlines()]
        rows[0] = with_one_value_changed(rows[0], chance)
        if home := outcome(user, zipped(files | {name: "".join(json.dumps(row) + "\n" for row in rows)})):
            kept += 1
            for path in ("/rules", "/schedules", "/months/2026-03", "/months/2026-03/targets"):
                home.get(path)
            assert home.send("POST", "/transactions", account=home.items("/accounts")[0]["id"], amount=-9).is_success
    assert kept
