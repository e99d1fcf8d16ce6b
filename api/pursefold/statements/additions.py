"""Making transactions of the rows that a plan found to be new."""

from collections.abc import Sequence

from pursefold.core.change import Change
from pursefold.core.starting_balances import is_before_start
from pursefold.domain.ids import new_id, new_ids
from pursefold.domain.matching import Incoming
from pursefold.domain.rules.transactions import RuleTransaction, SplitLine
from pursefold.domain.text import name_key
from pursefold.ledger.aliases import payees_by_key
from pursefold.ledger.drafts import HEADER_FIELDS, Draft, DraftLine
from pursefold.ledger.rule_uses import log_rule_uses
from pursefold.ledger.transfer_sides import lacks_side, make_side, take_reported_sides
from pursefold.rules.automation import write_back
from pursefold.statements.bulk import Fields, insert_all
from pursefold.statements.plan import Plan
from pursefold.store.tables.ledger import Account, Line, Payee, Tagging, Transaction


def add_transactions(change: Change, plan: Plan) -> dict[int, str]:
    """Returns the id of each, by the place of its row."""
    places = sorted(plan.added, key=_oldest_first(plan.rows).__getitem__)
    _make_payees(change, [plan.added[place].row for place in places])
    drafts = [_draft(change, plan, place) for place in places]
    line_ids = iter(new_ids(Line.id_prefix, sum(len(draft.lines) for draft in drafts)))
    for draft, transaction_id in zip(drafts, new_ids(Transaction.id_prefix, len(drafts)), strict=True):
        draft.id = draft.id or transaction_id
        for line in draft.lines:
            line.id = next(line_ids)
    take_reported_sides(change, drafts)
    sides = [make_side(change, draft, line, True) for draft in drafts for line in draft.lines if lacks_side(line)]
    everything = [*drafts, *sides]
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


def _make_payees(change: Change, rows: Sequence[RuleTransaction]) -> None:
    """Only now, since a name that a rule has replaced should not become a payee."""
    parts: list[RuleTransaction | SplitLine] = [*rows, *(line for row in rows for line in row.lines)]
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
    draft.in_starting_balance = plan.in_starting_balance[place]
    if draft.account_id != plan.account_id and not incoming.pending:  # A rule moved it.
        draft.in_starting_balance = is_before_start(change.by_id(Account)[draft.account_id], incoming.date)
    # With the id that it had, it is what its sightings tell of, and the undo of its delete cannot double it.
    draft.id = addition.replaces.transaction_id if addition.replaces else None
    return draft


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
