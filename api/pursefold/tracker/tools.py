"""Tools for the simple expense tracker."""

from pursefold.core.tool_text import category_name, dates, labelled, next_page, paragraph
from pursefold.core.tools import SIMPLE, tool
from pursefold.domain.text import quoted
from pursefold.tracker.reports import (
    Balance,
    Credit,
    Credits,
    Expense,
    Expenses,
    ExpenseSummary,
    get_balance,
    list_credits,
    list_expenses,
    summarize_expenses,
)
from pursefold.tracker.service import Done, add_credit, add_expense, delete_expense, update_expense
from pursefold.transactions.tools import describe_notes


@tool("add_expense", add_expense, SIMPLE, destructive=False)
@tool("update_expense", update_expense, SIMPLE)
@tool("delete_expense", delete_expense, SIMPLE)
@tool("add_credit", add_credit, SIMPLE, destructive=False)
def describe_done(done: Done) -> str:
    return f"{done.status}, id {done.id}: {done.message}."


@tool("list_expenses", list_expenses, SIMPLE)
def describe_expenses(page: Expenses) -> str:
    total = f"Spent {dates(page.start_date, page.end_date)}, counting every match: {page.total_spent}."
    return paragraph(*map(_expense, page.items), total, next_page(page.next_cursor))


@tool("list_credits", list_credits, SIMPLE)
def describe_credits(page: Credits) -> str:
    total = f"Credited {dates(page.start_date, page.end_date)}, counting every match: {page.total_credited}."
    return paragraph(*map(_credit, page.items), total, next_page(page.next_cursor))


@tool("summarize_expenses", summarize_expenses, SIMPLE)
def describe_expense_summary(summary: ExpenseSummary) -> str:
    return paragraph(
        *(f"{category_name(one.category)} {one.total}" for one in summary.by_category),
        f"Total spent {dates(summary.start_date, summary.end_date)}: {summary.total_spent}.",
    )


@tool("get_balance", get_balance, SIMPLE)
def describe_balance(balance: Balance) -> str:
    return labelled(**dict(balance) | {"starting_balances": balance.starting_balances or None})


def _expense(expense: Expense) -> str:
    subcategory = f" / {quoted(expense.subcategory)}" if expense.subcategory else ""
    return _entry(expense, f" {category_name(expense.category)}{subcategory}")


def _credit(credit: Credit) -> str:
    return _entry(credit, f" from {quoted(credit.source)}" if credit.source else "")


def _entry(entry: Expense | Credit, what: str) -> str:
    return f"{entry.id} {entry.date} {entry.amount}{what}" + (f" {describe_notes(entry.note)}" if entry.note else "")
