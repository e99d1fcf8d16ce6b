"""Which account a table is about, as its titles or a column of accounts say."""

import re
from dataclasses import replace

from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.model import Statement, by_shown_name, last_digits, masked, number_key, shown
from pursefold.formats.statements.table.layout import Column, Table

_TITLES_READ = 20
_TITLE_CHARACTERS = 200
_LABELLED_NUMBER = re.compile(r"(.*?)((?:\b[A-Z]{2}(?=\d\d)|[*xX•]*)\d(?:[ .-]?[\d*xX•]| ?[A-Z]{4}(?= ?\d)){3,})")


def of_chosen_account(statement: Statement, table: Table) -> Table:
    """The table itself or, where a column names several accounts and one is chosen, that one's part of it."""
    titles = [" ".join(filter(None, row.cells))[:_TITLE_CHARACTERS] for row in table.above[:_TITLES_READ]]
    kinds = [title for title in titles if len(title.split()) <= 8 and vocabulary.account_kind(title)]
    statement.account_words = " ".join([statement.part or "", *kinds[:1]])
    statement.account = statement.account or next(filter(None, map(_number_in, titles)), None)
    for column in table.columns:
        names = list(dict.fromkeys(filter(None, column.cells))) if _may_name_accounts(column) else []
        if len(names) == 1 and all(column.cells) and len(column.cells) > 1:
            statement.account = statement.account or names[0]
        elif "account" in column.kinds and 1 < len(names) <= len(column.sample) // 2:
            return _part_of(statement, table, column, names)
    return table


def example_from(column: Column) -> str:
    first = next(iter(column.sample), "")
    return masked(first) if _may_name_accounts(column) and not column.holds_dates else first


def _part_of(statement: Statement, table: Table, column: Column, names: list[str]) -> Table:
    choices = statement.choices
    # The holders of one card account each have a number. And a row that names no account would be in no part.
    is_shared_card = any("card" in vocabulary.header_kinds(one.header) for one in table.columns)
    parts = by_shown_name(names, are_accounts=True)
    if statement.part in (None, *parts) and all(column.cells) and not is_shared_card:
        statement.part_names, statement.holds_several_accounts = parts, True
        usual = next((name for name in names if number_key(name) == choices.usual_number), None)
        if part := statement.part_called(choices.part or usual):
            statement.part, statement.account = part, parts[part]
            rows = zip(table.body, column.cells, strict=True)
            return replace(table, body=[row for row, name in rows if name == parts[part]])
    statement.warn(
        "The column {column} names several accounts. All transactions go to this one.", column=shown(column.name)
    )
    return table


def _may_name_accounts(column: Column) -> bool:
    return "account" in column.kinds or vocabulary.is_one("own_account", column.header)


def _number_in(title: str) -> str | None:
    """As in "Account number: 1234-5678" or "Savings ****1234"."""
    found = _LABELLED_NUMBER.match(title)
    if found is None or not last_digits(found[2]):
        return None
    is_masked = not found[2][0].isalnum() or found[2][0] in "xX"
    return found[2] if is_masked or vocabulary.is_one("own_account", found[1]) else None
