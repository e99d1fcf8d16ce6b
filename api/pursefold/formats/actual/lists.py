"""Accounts, groups, categories and payees, and the mappings that lead to them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from pursefold.domain import limits
from pursefold.formats.actual.quirks import Quirk
from pursefold.formats.databases import FLAG, NUMBER, TEXT, Tables
from pursefold.formats.import_warnings import named
from pursefold.formats.records import AccountRecord, BudgetFile, CategoryRecord, GroupRecord, Named

LIVE = "id IS NOT NULL AND NOT tombstone"
_LISTED = {"id": TEXT, "name": TEXT, "tombstone": FLAG, "sort_order": NUMBER}


@dataclass
class Accounts:
    """Deleted ones too, since a transaction can outlive its account."""

    by_key: dict[str, AccountRecord]
    deleted: set[str]


def read_notes(tables: Tables) -> dict[str, str]:
    return dict(tables.rows("notes", "id IS NOT NULL AND note IS NOT NULL", id=TEXT, note=TEXT))


def read_accounts(tables: Tables, notes: Mapping[str, str]) -> Accounts:
    accounts = Accounts({}, set())
    for row in tables.rows("accounts", "id IS NOT NULL", "sort_order, name", **_LISTED, offbudget=FLAG, closed=FLAG):
        closed = bool(row.closed or row.tombstone)
        note = notes.get(f"account-{row.id}")
        accounts.by_key[row.id] = AccountRecord(row.id, _name_of(row), bool(row.offbudget), closed, note)
        if row.tombstone:
            accounts.deleted.add(row.id)
    return accounts


def read_categories(tables: Tables, notes: Mapping[str, str], file: BudgetFile) -> None:
    groups = _read_groups(tables, notes, file)
    categories: dict[str, CategoryRecord] = {}
    columns = _LISTED | {"cat_group": TEXT, "is_income": FLAG, "hidden": FLAG}
    for row in tables.rows("categories", LIVE, "sort_order, id", **columns):
        if row.cat_group not in groups:
            file.warnings.add(Quirk.CATEGORY_WITHOUT_GROUP, named(_name_of(row)))
            continue
        group = _group_for(row, groups, file)
        categories[row.id] = CategoryRecord(row.id, _name_of(row), group.key, bool(row.hidden), notes.get(row.id))
    file.groups, file.categories = list(groups.values()), list(categories.values())
    # Actual reaches a category only through its mapping, so one with no mapping is on no transaction.
    mapping = _mapping(tables, "category_mapping", "transferId")
    if "category_mapping" not in tables:
        mapping = {key: key for key in categories}
    file.automation.category_keys = _leading_to(categories, mapping)


def read_payees(tables: Tables, accounts: Accounts, file: BudgetFile) -> None:
    rows = {row.id: row for row in tables.rows("payees", LIVE, "name, id", **_LISTED, transfer_acct=TEXT)}
    mapping = {key: key for key in rows} | _mapping(tables, "payee_mapping", "targetId")
    payees = {key: Named(key, row.name) for key, row in rows.items() if row.name and not row.transfer_acct}
    file.payees = list(payees.values())
    file.automation.payee_keys = _leading_to(payees, mapping)
    for id_, key in _leading_to(rows, mapping).items():
        account = rows[key].transfer_acct
        if account in accounts.by_key and account not in accounts.deleted:
            file.automation.transfer_payees[id_] = account


def _read_groups(tables: Tables, notes: Mapping[str, str], file: BudgetFile) -> dict[str, GroupRecord]:
    groups = {
        row.id: GroupRecord(row.id, _name_of(row), bool(row.is_income), True, bool(row.hidden), notes.get(row.id))
        for row in tables.rows("category_groups", LIVE, "sort_order, id", **_LISTED, is_income=FLAG, hidden=FLAG)
    }
    for group in [group for group in groups.values() if group.income][1:]:
        group.counted = False
        file.warnings.add(Quirk.SECOND_INCOME_GROUP, named(group.name))
    return groups


def _group_for(category: Any, groups: dict[str, GroupRecord], file: BudgetFile) -> GroupRecord:
    """Here a category is of its group's kind. In Actual it has a kind of its own."""
    group = groups[category.cat_group]
    if category.is_income and not group.income:
        file.warnings.add(Quirk.INCOME_IN_SPENDING_GROUP, named(category.name or ""))
        beside = GroupRecord(f"income in {group.key}", f"{group.name} (income)", True, False, group.hidden)
        return groups.setdefault(beside.key, beside)
    if group.income and not category.is_income:
        file.warnings.add(Quirk.SPENDING_IN_INCOME_GROUP, named(category.name or ""))
    return group


def _mapping(tables: Tables, table: str, target: str) -> dict[str, str]:
    return dict(tables.rows(table, "id IS NOT NULL", id=TEXT, **{target: TEXT}))


def _leading_to(keys: Collection[str], mapping: Mapping[str, str]) -> dict[str, str]:
    return {id_: key for id_, key in mapping.items() if key in keys}


def _name_of(row: Any) -> str:
    """Bounded, since each warning on a transaction quotes it, but still too long if it was."""
    return str(row.name or "")[: limits.NAME_CHARACTERS * 2]
