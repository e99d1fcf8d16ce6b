"""Settling whether a column of fees comes on top of the amounts, or only tells what is in them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from pursefold.domain.messages import message
from pursefold.formats.ambiguity import Ambiguous
from pursefold.formats.statements.model import Fees, Statement, shown
from pursefold.formats.statements.table import running_balance
from pursefold.formats.statements.table.columns import NO_COLUMN
from pursefold.formats.statements.table.formulas import Formula
from pursefold.formats.statements.table.layout import Column, Table, is_set


def with_fees_settled(
    statement: Statement,
    table: Table,
    formula: Formula,
    fee: Column,
    places: Sequence[int],
    steps_of: Callable[[Formula], Mapping[int, running_balance.Step]],
) -> Formula:
    charged = [place for place in places if is_set(fee.cells[place])]
    if not charged:
        return formula
    formulas = {Fees.INCLUDED: replace(formula, fee=None), Fees.ON_TOP: replace(formula, fee=fee)}
    included, on_top = (steps_of(one) for one in formulas.values())
    fits = [running_balance.best_fit(list(steps.values())).agreeing for steps in (included, on_top)]
    if not any(place in on_top for place in charged):
        return formulas[Fees.ON_TOP]  # These rows cannot be read, and are refused by their lines.
    if fits[0] != fits[1]:
        statement.fees = Fees.INCLUDED if fits[0] > fits[1] else Fees.ON_TOP
    elif any(one.kinds & {"net", "with_fees"} for one in formula.columns) or any(
        "securities" in one.kinds for one in table.columns
    ):
        statement.fees = Fees.INCLUDED
    elif any(_exceeds(included[at][0], on_top[at][0]) for at in charged if at in included and at in on_top):
        statement.fees = Fees.ON_TOP
    else:
        statement.fees = statement.choices.usual_fees
    if statement.fees is None:
        cause = message(
            "The fees under {column} may come on top of the amounts or be in them, and no balance tells.",
            column=shown(fee.name),
        )
        raise Ambiguous(cause, "columns", [f"fee={fee.place + 1}", f"fee={NO_COLUMN}"])
    return formulas[statement.fees]


def _exceeds(amount: int, less_fee: int) -> bool:
    """A fee that is larger than the money out cannot be a part of it."""
    return amount <= 0 and amount - less_fee > -amount
