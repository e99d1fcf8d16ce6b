"""What a household usually does, for filling in a form."""

from typing import NamedTuple

from sqlalchemy import select
from sqlmodel import col

from pursefold.domain.rules.rows import Row
from pursefold.services.core.context import Context
from pursefold.services.core.resolve import find_exact
from pursefold.services.rules.applying import Automation
from pursefold.services.transactions.drafts import Draft, DraftLine
from pursefold.services.upkeep.precedents import Precedents
from pursefold.store.tables.ledger import Account, Category, Payee, Transaction

_RECENT_ROWS = 500


class RuleOffer(NamedTuple):
    payee: str
    payee_id: str
    category: str
    category_id: str


def usual_category_id(context: Context, account: str, payee: str, amount: int = -1) -> str | None:
    """What the rules would give the row or, failing that, where the payee's latest rows went. A new payee has none."""
    accounts, payees = find_exact(context, Account, account), find_exact(context, Payee, payee)
    if not accounts or accounts[0].off_budget or not payees or find_exact(context, Account, payee):
        return None
    row = _as_rules_leave_it(context, accounts[0].id, payees[0].id, amount)
    if row.category or row.lines:  # A category that was filled in would keep a rule from splitting it.
        return None if row.lines else row.category
    return Precedents(context).suggest(payees[0].id, None, amount).category_id


def rule_offer(context: Context, payee: str, category: str) -> RuleOffer | None:
    """None if the rules already send this payee's spending there."""
    payees, categories = find_exact(context, Payee, payee), find_exact(context, Category, category)
    accounts = [one for one in context.by_id(Account).values() if not one.off_budget]
    if not (payees and categories and accounts):
        return None
    if _as_rules_leave_it(context, accounts[0].id, payees[0].id, -1).category == categories[0].id:
        return None
    return RuleOffer(payees[0].name, payees[0].id, categories[0].name, categories[0].id)


def payees_by_last_use(context: Context) -> list[str]:
    """Names: those of the latest rows, newest first, and then all the others."""
    latest = (
        select(col(Transaction.payee_id))
        .where(context.owns(Transaction), col(Transaction.date) <= context.today)
        .order_by(col(Transaction.date).desc(), col(Transaction.position).desc())
        .limit(_RECENT_ROWS)
    )
    payees = context.by_id(Payee)
    return [payees[id_].name for id_ in dict.fromkeys([*context.connection.scalars(latest), *payees]) if id_]


def _as_rules_leave_it(context: Context, account_id: str, payee_id: str, amount: int) -> Row:
    automation = Automation(context)
    row = automation.row_of(Draft(account_id, context.today, [DraftLine(amount)], payee_id))
    automation.run_rules(row)
    return row
