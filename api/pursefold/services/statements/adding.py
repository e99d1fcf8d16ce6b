"""Making transactions of the rows that a plan found to be new."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sqlalchemy import or_, select
from sqlmodel import col

from pursefold.domain.ids import new_id, new_ids
from pursefold.domain.matching import NEAR_DAYS, Incoming, Known, Origin, match
from pursefold.domain.rules.rows import Row, SplitLine
from pursefold.domain.text import name_key
from pursefold.services.core.change import Change
from pursefold.services.history.rule_uses import log_rule_uses
from pursefold.services.payee_aliases import payees_by_key
from pursefold.services.rules.applying import write_back
from pursefold.services.statements.bulk import Fields, insert_all
from pursefold.services.statements.plan import Plan
from pursefold.services.transactions.drafts import HEADER_FIELDS, Draft, DraftLine
from pursefold.store.sql import same_budget
from pursefold.store.tables.ledger import Line, Payee, Tagging, Transaction


def add_transactions(change: Change, plan: Plan) -> dict[int, str]:
    """Returns the id of each, by the place of its row."""
    places = sorted(plan.added, key=_oldest_first(plan.rows).__getitem__)
    _make_payees(change, [plan.added[place].row for place in places])
    drafts = [_draft(change, plan, place) for place in places]
    line_ids = iter(new_ids(Line.id_prefix, sum(len(draft.lines) for draft in drafts)))
    for draft, transaction_id in zip(drafts, new_ids(Transaction.id_prefix, len(drafts)), strict=True):
        draft.id = transaction_id
        for line in draft.lines:
            line.id = next(line_ids)
    _join_reported_sides(change, plan, drafts)
    everything = [*drafts, *_other_sides(plan, drafts)]
    insert_all(
        change,
        {
            Transaction: [_header(change, draft) for draft in everything],
            Line: [_line(draft, position) for draft in everything for position in range(len(draft.lines))],
            Tagging: [
                {"id": new_id(Tagging.id_prefix), "transaction_id": draft.id, "tag_id": tag_id}
                for draft in drafts
                for tag_id in draft.tag_ids
            ],
        },
    )
    log_rule_uses(change, drafts)
    return {place: str(draft.id) for place, draft in zip(places, drafts, strict=True)}


def _oldest_first(rows: Sequence[Incoming]) -> range:
    """A rank for each place, so that the rows of one day keep the bank's order whichever way its list runs."""
    return range(len(rows), 0, -1) if rows and rows[0].date > rows[-1].date else range(len(rows))


def _make_payees(change: Change, rows: Sequence[Row]) -> None:
    """Only now, since a name that a rule has replaced should not become a payee."""
    parts: list[Row | SplitLine] = [*rows, *(line for row in rows for line in row.lines)]
    unnamed = [(part, part.payee_name) for part in parts if part.payee_name and not part.payee]
    ids = {key: payee_id for key, (payee_id, _) in payees_by_key(change, (name for _, name in unnamed)).items()}
    fresh_ids = iter(new_ids(Payee.id_prefix, len(unnamed)))
    payees = []
    for part, name in unnamed:
        if (key := name_key(name)) not in ids:
            ids[key] = next(fresh_ids)
            payees.append({"id": ids[key], "name": name, "key": key})
        part.payee = ids[key]
    insert_all(change, {Payee: payees})


def _draft(change: Change, plan: Plan, place: int) -> Draft:
    incoming, addition = plan.rows[place], plan.added[place]
    draft = Draft(plan.account_id, incoming.date, [DraftLine(incoming.amount)], notes=incoming.notes, needs_review=True)
    write_back(change, addition.row, draft, plan.facts)
    draft.imported_id, draft.imported_payee, draft.due_date = incoming.bank_id, incoming.payee, addition.due_date
    return draft


def _join_reported_sides(change: Change, plan: Plan, drafts: Sequence[Draft]) -> None:
    """Where the other bank has already reported a transfer, its row becomes the other side."""
    transfers: dict[str, list[tuple[Draft, DraftLine]]] = defaultdict(list)
    for draft in drafts:
        for line in draft.lines:
            if line.transfer_account_id:
                transfers[line.transfer_account_id].append((draft, line))
    for account_id, sides in transfers.items():
        wanted = [Incoming(draft.date, -line.amount) for draft, line in sides]
        line_of, candidates = _unfiled_rows(change, account_id, [row.date for row in wanted])
        for place, found in match(wanted, candidates).items():
            (draft, line), other_id = sides[place], found.known.transaction_id
            line.transfer_id = line_of[other_id]
            fields: Fields = {"transfer_id": line.id}
            if not plan.facts.off_budget[draft.account_id]:
                fields["category_id"] = None
            elif line.category_id:
                fields["category_id"], line.category_id = line.category_id, None
            change.update(Line, line.transfer_id, **fields)
            change.update(Transaction, other_id, payee_id=None)


def _unfiled_rows(change: Change, account_id: str, days: Sequence[dt.date]) -> tuple[dict[str, str], list[Known]]:
    """Those that are no split and no transfer, and that nobody has given a category. With the line of each."""
    near = dt.timedelta(days=NEAR_DAYS)
    statement = (
        select(col(Transaction.id), col(Line.id), col(Transaction.date), col(Transaction.amount))
        .join(Line, same_budget(Line.transaction_id, Transaction.id))
        .where(
            change.owns(Transaction),
            col(Transaction.account_id) == account_id,
            col(Transaction.date).between(min(days) - near, max(days) + near),
            col(Line.amount) == col(Transaction.amount),
            col(Line.transfer_id).is_(None),
            or_(col(Line.category_id).is_(None), col(Transaction.needs_review)),
        )
        .order_by(col(Transaction.date), col(Transaction.position))
    )
    rows = change.connection.execute(statement).all()
    return {row[0]: row[1] for row in rows}, [Known(id_, Origin.TYPED, day, amount) for id_, _, day, amount in rows]


def _other_sides(plan: Plan, drafts: Sequence[Draft]) -> Iterator[Draft]:
    """For the transfers that still lack one. The other bank's report will be matched to it."""
    for draft in drafts:
        for line in draft.lines:
            if line.transfer_account_id and not line.transfer_id:
                other = DraftLine(-line.amount, id=new_id(Line.id_prefix), transfer_id=line.id)
                line.transfer_id = other.id
                if plan.facts.off_budget[draft.account_id]:
                    other.category_id, line.category_id = line.category_id, None
                notes = line.notes or draft.notes
                yield Draft(
                    line.transfer_account_id, draft.date, [other], notes=notes, id=new_id(Transaction.id_prefix)
                )


def _header(change: Change, draft: Draft) -> Fields:
    fields = {name: getattr(draft, name) for name in HEADER_FIELDS}
    return fields | {"id": draft.id, "amount": draft.amount, "position": change.next_position()}


def _line(draft: Draft, position: int) -> Fields:
    line = draft.lines[position]
    return {
        "id": line.id,
        "transaction_id": draft.id,
        "position": position,
        "amount": line.amount,
        "category_id": line.category_id,
        "payee_id": line.payee_id,
        "notes": line.notes,
        "transfer_id": line.transfer_id,
    }
