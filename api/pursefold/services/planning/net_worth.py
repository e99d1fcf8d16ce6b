"""Net worth, month by month."""

import datetime as dt
from collections import Counter, defaultdict

from sqlalchemy import select
from sqlmodel import col

from pursefold.domain.months import Month, last_day, month_of
from pursefold.services.balances import balances_on
from pursefold.services.core.context import Context
from pursefold.services.core.models import Money, Result
from pursefold.services.core.operation import reads
from pursefold.services.periods import MonthCount, months_ending
from pursefold.services.reports.summaries import Window
from pursefold.store.tables.ledger import Account
from pursefold.store.tables.totals import AccountTotal


class WorthWindow(Window):
    months: MonthCount = 12


class Worth(Result):
    month: str
    date: dt.date
    """The month's last day, or today."""
    net_worth: Money
    change: Money
    """Since the end of the month before."""
    assets: Money
    debts: Money
    """The accounts that are below zero; negative."""
    on_budget: Money
    off_budget: Money


class AccountMove(Result):
    account: str
    account_id: str
    balance: Money
    change: Money


class NetWorth(Result):
    opening: Money
    """Before the first month."""
    closing: Money
    change: Money
    items: list[Worth]
    """From the budget's first month at the earliest, to this one at the latest."""
    accounts: list[AccountMove]
    """Those that hold something or moved, the largest change first."""


@reads
def get_net_worth(context: Context, request: WorthWindow) -> NetWorth:
    """Net worth over all accounts at each month's end, and the accounts that moved it most."""
    last = min(context.month(request.month), month_of(context.today))
    moves, items = _moves_by_month(context), []
    began = min([last, *moves])
    months = [month for month in months_ending(last, request.months) if month >= began]
    opening = balances = Counter[str]()
    for month in moves:
        if month < months[0]:
            opening.update(moves[month])
    for month in months:
        before, balances = balances, balances.copy()
        if month == month_of(context.today):
            balances = balances_on(context, context.today).total
        else:
            balances.update(moves.get(month, {}))
        items.append(_worth(context, month, before, balances))
    accounts = [
        AccountMove(
            account=account.name,
            account_id=id_,
            balance=context.money(balances[id_]),
            change=context.money(balances[id_] - opening[id_]),
        )
        for id_, account in context.by_id(Account).items()
        if balances[id_] or opening[id_]
    ]
    return NetWorth(
        opening=context.money(opening.total()),
        closing=context.money(balances.total()),
        change=context.money(balances.total() - opening.total()),
        items=items,
        accounts=sorted(accounts, key=lambda move: -abs(move.change)),
    )


def _moves_by_month(context: Context) -> dict[Month, dict[str, int]]:
    statement = select(col(AccountTotal.month), col(AccountTotal.account_id), col(AccountTotal.amount))
    moves: dict[Month, dict[str, int]] = defaultdict(dict)
    for month, account_id, amount in context.connection.execute(statement.where(context.owns(AccountTotal))).all():
        moves[month][account_id] = amount
    return moves


def _worth(context: Context, month: Month, before: Counter[str], balances: Counter[str]) -> Worth:
    accounts = context.by_id(Account)
    debts = sum(balance for balance in balances.values() if balance < 0)
    off_budget = sum(balance for id_, balance in balances.items() if accounts[id_].off_budget)
    return Worth(
        month=month,
        date=min(last_day(month), context.today),
        net_worth=context.money(balances.total()),
        change=context.money(balances.total() - before.total()),
        assets=context.money(balances.total() - debts),
        debts=context.money(debts),
        on_budget=context.money(balances.total() - off_budget),
        off_budget=context.money(off_budget),
    )
