"""Putting back the rows of one logged change, unless something that happened later stands in the way."""

from collections import defaultdict
from collections.abc import Iterator

from pydantic_core import to_json
from sqlalchemy import select
from sqlmodel import col

from pursefold.activity.bank_checks import (
    leave_out_starting_balance_moves,
    require_none_doubled,
    require_none_reported_since,
)
from pursefold.activity.derived_transactions import leave_out_gains, leave_out_loan_charges
from pursefold.activity.obstacles import Later, dangling_references, rows_that_depend, taken_keys
from pursefold.budgets.currency import require_restorable
from pursefold.core.change import Change
from pursefold.core.change_log import (
    MADE_BY_NAMING,
    Recorded,
    Written,
    as_stored,
    noun_of,
    recorded_models,
    rows_now,
    with_defaults,
)
from pursefold.core.closed_accounts import ClosedAccount
from pursefold.core.guards import LOCKED_BY_RECONCILING, Fields
from pursefold.core.journal import Cause
from pursefold.domain.access import Access
from pursefold.domain.errors import Conflict
from pursefold.domain.messages import by_reader, joined, message
from pursefold.store.sql import chunks
from pursefold.store.tables.aliases import PayeeAlias
from pursefold.store.tables.base import LedgerRow, NamedRow, table_of
from pursefold.store.tables.ledger import Account, Transaction
from pursefold.store.tables.log import LoggedChange, LoggedRow


def revert(change: Change, target: LoggedChange) -> None:
    later = Later(change, target)
    tables = _written_by(change, target, later)
    # A payee or a tag that came with a transaction may have found other uses since. It then simply stays.
    did_more = bool(tables.keys() - {*MADE_BY_NAMING, PayeeAlias})
    incidental = {named: tables[named].inserted for named in MADE_BY_NAMING if named in tables and did_more}
    for named in incidental:
        tables[named].inserted = {}
    if did_more and PayeeAlias in tables:
        _leave_out_removed_spellings(change, tables[PayeeAlias])

    leave_out_starting_balance_moves(change, tables)
    leave_out_loan_charges(change, target, tables)
    leave_out_gains(change, target, tables, later)
    for model, written in tables.items():
        require_restorable(
            change, target, model, [*written.deleted.values(), *(was for was, _ in written.updated.values())]
        )
    require_none_doubled(change, tables, later)
    require_none_reported_since(change, tables, later)
    for model, written in tables.items():
        _require_as_written(change, model, written, later)
    _require_none_cross_the_budget(change, tables, later)
    # `_require_as_written` has refused whatever was locked later.
    change.conversions.are_restored = True
    with change.unlocking():
        for model, written in tables.items():
            _put_back(change, model, written, later)
        _require_whole(change, tables, later)
    if change.access is not Access.CATEGORIZE:
        with change.because_of(Cause.UPKEEP):
            for named, rows in incidental.items():
                _remove_if_unused(change, named, rows)


def _leave_out_removed_spellings(change: Change, aliases: Written) -> None:
    """A bank's text that an import kept as an alias may have been removed since, which stands in no undo's way."""
    kept = {id_ for ids in chunks(aliases.inserted) for id_ in rows_now(change, PayeeAlias, ids)}
    aliases.inserted = {id_: row for id_, row in aliases.inserted.items() if id_ in kept or row.get("renamed_to")}


def _written_by(change: Change, target: LoggedChange, later: Later) -> dict[Recorded, Written]:
    tables: dict[Recorded, Written] = defaultdict(Written)
    for name, model in recorded_models().items():
        if target.wrote_in_bulk and issubclass(model, LedgerRow):
            in_bulk = select(table_of(model)).where(change.owns(model), col(model.change_id) == target.id)
            if rows := change.connection.execute(in_bulk).all():
                # The log has no copy of these rows, but it has what each later edit found in them.
                found = later.first_values(name)
                tables[model].inserted = {row.id: as_stored(model, found.get(row.id)) or {} for row in rows}
    for row in change.all(LoggedRow, col(LoggedRow.change_id) == target.id):
        model = recorded_models()[row.table_name]
        before, after = as_stored(model, row.before), as_stored(model, row.after)
        if before and after and row.row_id not in tables[model].inserted:
            tables[model].updated[row.row_id] = (before, after)
        elif after:
            tables[model].inserted[row.row_id] = after
        elif before:
            tables[model].deleted[row.row_id] = with_defaults(model, before)
    return dict(tables)


def _require_as_written(change: Change, model: Recorded, written: Written, later: Later) -> None:
    wrote = written.inserted | {row_id: after for row_id, (_, after) in written.updated.items()}
    noun = noun_of(model)
    for ids in chunks([*wrote, *written.deleted]):
        now = rows_now(change, model, ids)
        for row_id in ids:
            row = now.get(row_id)
            if row_id in written.deleted:
                if row:
                    raise later.blocks(message("the {noun} {id:id} was brought back", noun=noun, id=row_id), row_id)
            elif row is None:
                raise later.blocks(message("the {noun} {id:id} was deleted", noun=noun, id=row_id), row_id)
            elif differing := [name for name, value in wrote[row_id].items() if row[name] != value]:
                field = by_reader(programs=f"({differing[0].removesuffix('_id').replace('_', ' ')})")
                edited = message("the {noun} {id:id} was edited", noun=noun, id=row_id)
                raise later.blocks(joined([edited, field]), row_id, differing[0])
            elif model is Transaction and _was_locked_since(row, wrote[row_id], later):
                raise later.blocks(message("the transaction {id:id} was reconciled", id=row_id), row_id, "reconciled")


def _was_locked_since(row: Fields, wrote: Fields, later: Later) -> bool:
    if not row["reconciled"] or "reconciled" in wrote or LOCKED_BY_RECONCILING.isdisjoint(wrote):
        return False
    return later.first_values(table_of(Transaction).name).get(row["id"], {}).get("reconciled") is False


def _require_none_cross_the_budget(change: Change, tables: dict[Recorded, Written], later: Later) -> None:
    """Only an empty account can move on or off budget, so any transaction in it but the change's own came later."""
    own = tables.get(Transaction, Written())
    for account_id, (before, _) in tables.get(Account, Written()).updated.items():
        for row in change.all(Transaction, col(Transaction.account_id) == account_id) if "off_budget" in before else []:
            if row.id not in own.inserted and row.id not in own.updated:
                raise later.blocks(
                    message("the account {account:id} got the transaction {id:id}", account=account_id, id=row.id),
                    row.id,
                )


def _put_back(change: Change, model: Recorded, written: Written, later: Later) -> None:
    row_id = table_of(model).c.id
    if issubclass(model, LedgerRow):
        for ids in chunks(written.inserted):
            change.delete_where(model, row_id.in_(ids))
    renamed = [id_ for id_, (before, _) in written.updated.items() if "key" in before]
    if issubclass(model, NamedRow):
        for id_ in renamed:  # Out of each other's way first, in case the change swapped two names.
            change.update(model, id_, key=id_)
    for taker in taken_keys(change, model, _as_restored(change, model, written)):
        raise later.blocks(
            message(
                "another {noun} ({id:id}) has taken the place of one that it would restore",
                noun=noun_of(model),
                id=taker,
            ),
            taker,
        )

    alike: dict[bytes, list[str]] = defaultdict(list)
    for id_, (before, _) in written.updated.items():
        alike[to_json(before)].append(id_)
    for all_ids in alike.values():
        for ids in chunks(all_ids):
            change.update_where(model, row_id.in_(ids), **written.updated[ids[0]][0])
    if issubclass(model, LedgerRow):
        for rows in chunks(written.deleted.values(), 5_000):
            change.insert_fields(model, rows)


def _as_restored(change: Change, model: Recorded, written: Written) -> Iterator[Fields]:
    yield from written.deleted.values()
    for ids in chunks(written.updated):
        for id_, row in rows_now(change, model, ids).items():
            yield {**row, **written.updated[id_][0]}


def _require_whole(change: Change, tables: dict[Recorded, Written], later: Later) -> None:
    for model, written in tables.items():
        for user, user_id, _ in rows_that_depend(change, model, written.inserted):
            raise later.blocks(
                message(
                    "the {user} {id:id} depends on a {noun} that it would remove",
                    user=noun_of(user),
                    id=user_id,
                    noun=noun_of(model),
                ),
                user_id,
            )
        restored = [*written.deleted.values(), *(before for before, _ in written.updated.values())]
        for target, missing_id in dangling_references(change, model, restored):
            raise later.blocks(
                message("it needs the {noun} {id:id}, which was deleted", noun=noun_of(target), id=missing_id),
                missing_id,
            )
    try:
        change.settle()
    except ClosedAccount as closed:
        reason = message("the account {name:q} was closed or its balance changed", name=closed.account.name)
        raise later.blocks(reason, closed.account.id, "closed") from None
    except Conflict as broken:
        raise later.blocks_by_invariant(broken.message) from None


def _remove_if_unused(change: Change, model: type[NamedRow], inserted: dict[str, Fields]) -> None:
    in_use = {used_id for _, _, used_id in rows_that_depend(change, model, inserted)}
    now = rows_now(change, model, inserted.keys() - in_use)
    untouched = [id_ for id_, row in now.items() if all(row[name] == value for name, value in inserted[id_].items())]
    for ids in chunks(untouched):
        change.delete_where(model, col(model.id).in_(ids))
