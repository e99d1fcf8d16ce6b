"""Reports on what is to come: the forecast, and the charges that repeat."""

from typing import Any

from fastapi import Request, Response

from pursefold.core.context import Context
from pursefold.core.models import NoInput
from pursefold.domain.messages import counted, message
from pursefold.domain.text import name_key
from pursefold.ledger.recurrences import every
from pursefold.reports.forecast import Forecast, ForecastQuery, Low, MoveView, forecast_balance
from pursefold.reports.forecast_band import BandDay, EverydayBand, EverydayEstimates
from pursefold.reports.ranges import Ranged
from pursefold.schedules.subscriptions import RepeatingCharge, RepeatQuery, find_repeating_charges
from pursefold.schedules.views import list_schedules
from pursefold_web.pages.reports.page import reports_router, show
from pursefold_web.pages.reports.parts import UNCATEGORIZED, Badge, Cell, Chart, Column, Report, Series, Table, register
from pursefold_web.ui.forms import Form
from pursefold_web.ui.guards import SignedIn
from pursefold_web.ui.pages import day, money, short_day
from pursefold_web.ui.visits import current_locale

router = reports_router()

_BARS = 12
_KINDS = {"subscription": "Subscriptions", "bill": "Bills", "loan": "Loans"}
_SOURCES = {"overdue": [Badge("Overdue", "warn")], "entered": [Badge("Entered")], "scheduled": []}


@router.get("/forecast")
def forecast_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return show(request, caller, budget, "forecast", _forecast)


@router.get("/subscriptions")
def subscriptions_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return show(request, caller, budget, "subscriptions", _subscriptions)


def _forecast(context: Context, form: Form) -> Report:
    query = form.parse(ForecastQuery, *(name for name in ("account", "end_date") if name in form))
    found = forecast_balance.within(context, query)
    transactions = register(context, account=found.account_id, end_date=context.today) if found.account_id else None
    band = found.everyday_spending
    figures = {"Today": Cell(found.balance, transactions), **(_band_figures(found, band) if band else _figures(found))}
    series = [
        Series("Schedules alone" if band else "Balance", [one.balance for one in found.days], "first", is_line=True)
    ]
    tables = [_moves_table(context, found)] * bool(found.moves)
    notes = [message("Amounts are in {code}.", code=found.currency)] * found.is_foreign + found.assumptions
    if band:
        series.append(Series("With low everyday spending", [one.high for one in band.days], "second", is_line=True))
        series.append(
            Series(
                "With high everyday spending", [one.low for one in band.days], "third", is_line=True, closes_band=True
            )
        )
        tables += [_band_table(found, band), _envelopes_table(band)]
        notes += band.assumptions
    chart = Chart("steps", "The balance from day to day", [short_day(one.date) for one in found.days], series)
    if found.moves_left_out:
        payments = counted(found.moves_left_out, "payment")
        notes.append(message("The table leaves out the last {payments}. The balances do not.", payments=payments))
    return Report(
        Ranged(start_date=found.start_date, end_date=found.end_date),
        figures,
        chart if tables else None,
        tables,
        notes,
        {"forecast": found},
    )


def _figures(found: Forecast) -> dict[str, Cell]:
    figures = {"Lowest": _low_cell(found.lowest)}
    if found.lowest_before_pay and found.lowest_before_pay != found.lowest:
        figures["Lowest before payday"] = _low_cell(found.lowest_before_pay)
    return figures | {"At the end": Cell(found.closing_balance, small=day(found.end_date))}


def _band_figures(found: Forecast, band: EverydayBand) -> dict[str, Cell]:
    figures = {"Lowest": _band_cell(band.lowest)}
    if band.lowest_before_pay and band.lowest_before_pay != band.lowest:
        figures["Lowest before payday"] = _band_cell(band.lowest_before_pay)
    alone = Cell(found.closing_balance, small=day(found.end_date))
    return figures | {"At the end": _band_cell(band.closing), "By schedules alone": alone}


def _band_cell(one: BandDay) -> Cell:
    text = None if one.low == one.high else f"{money(one.low)} to {money(one.high)}"
    return Cell(one.low, text=text, small=day(one.date))


def _band_table(found: Forecast, band: EverydayBand) -> Table:
    """A day of each week, and those that the page names."""
    named = {one.date for one in (band.lowest, band.lowest_before_pay, band.closing) if one} | {band.may_be_below_zero}
    rows = [
        [
            Cell(one.date, badges=[Badge("Lowest")] * (one == band.lowest)),
            *(Cell(line.balance), Cell(one.high), Cell(one.low)),
        ]
        for line, one in zip(found.days, band.days, strict=True)
        if one.date in named or one.date.weekday() == found.start_date.weekday()
    ]
    columns = [
        Column("Day", False),
        Column("Schedules alone", place="file"),
        Column("If it is low"),
        Column("If it is high"),
    ]
    return Table("After everyday spending", columns, rows)


def _envelopes_table(band: EverydayBand) -> Table:
    def row(name: str, one: EverydayEstimates) -> list[Cell]:
        return [Cell(name), Cell(one.as_budgeted), Cell(one.at_recent_pace)]

    columns = [Column("Envelope", False), Column("As budgeted"), Column("At recent pace")]
    rows = [row(one.category or UNCATEGORIZED, one) for one in band.envelopes]
    return Table("Everyday spending to come", columns, rows, row("Total", band))


def _low_cell(low: Low) -> Cell:
    return Cell(low.balance, small=day(low.date))


def _moves_table(context: Context, found: Forecast) -> Table:
    def link(move: MoveView) -> str:
        schedule = f"/budgets/{context.budget.id}/schedules/{move.id}"
        return register(context, edit=move.id) if move.source == "entered" else schedule

    balances, last_of_day = {one.date: one.balance for one in found.days}, {move.date: move for move in found.moves}
    rows = []
    for move in found.moves:
        ends_its_day = last_of_day[move.date] is move
        is_lowest = ends_its_day and move.date == found.lowest.date and not found.everyday_spending
        badges = _SOURCES[move.source] + [Badge("Lowest")] * is_lowest
        name = Cell(move.name or "No payee", small=day(move.date), badges=badges)
        rows.append(
            [name, Cell(move.date), Cell(move.amount, link(move)), Cell(balances[move.date] if ends_its_day else None)]
        )
    return Table(
        "What is due",
        [Column("Payment", False), Column("Date", False, "file"), Column("Amount"), Column("Balance")],
        rows,
    )


def _subscriptions(context: Context, form: Form) -> Report:
    found = find_repeating_charges.within(context, RepeatQuery())
    running = [one for one in found.items if not one.lapsed]
    taken = {name_key(one.name) for one in list_schedules.within(context, NoInput()).items}
    titles = ["Payee", "How often", "Amount", "Cost a year", "Next date", "State", "Price before", "Schedule", "Kind"]
    rows = [
        [
            *(Cell(one.payee), Cell(_how_often(one)), Cell(one.amount), Cell(one.cost_a_year), Cell(one.next_date)),
            Cell("Lapsed" if one.lapsed else "Running"),
            *(Cell(one.price_changes[0].before if one.price_changes else None), Cell(one.schedule)),
            Cell(one.kind.capitalize()),
        ]
        for one in found.items
    ]
    if any(one.is_foreign for one in found.items):
        titles.append("Currency of the amount")
        rows = [[*row, Cell(one.currency)] for row, one in zip(rows, found.items, strict=True)]
    # Beside the rent, no subscription's bar could be read.
    subscriptions = [one for one in running if one.kind == "subscription"]
    drawn = (subscriptions or running or found.items)[:_BARS]
    description = f"What the most expensive {'subscriptions' if subscriptions else 'charges'} cost a year"
    costs = Series("Cost a year", [one.cost_a_year for one in drawn], "first")
    entries = [
        (one, _how_often(one), None if one.lapsed or one.schedule else _schedule_fields(one, taken))
        for one in found.items
    ]
    return Report(
        Ranged(start_date=found.searched_from, end_date=context.today),
        {f"{_KINDS[one.kind]} a year": Cell(one.cost_a_year, small=f"{one.count} running") for one in found.kinds},
        Chart("rows", description, [one.payee for one in drawn], [costs]) if drawn else None,
        [Table("Repeating charges", [Column(title) for title in titles], rows)],
        [
            "These are charges to one payee at regular intervals. Lapsed ones are not in the totals.",
            "Their kind follows from the payee, and then from the category.",
        ],
        {"entries": entries, "kinds": [(_KINDS[one.kind], one) for one in found.kinds]},
    )


def _how_often(charge: RepeatingCharge) -> str:
    return current_locale().format_field(every(charge.frequency, charge.interval), "").capitalize()


def _schedule_fields(charge: RepeatingCharge, names_taken: set[str]) -> dict[str, Any]:
    """The form of a new schedule, filled in."""
    size = money(abs(charge.amount))
    return {
        "name": f"{charge.payee[:150]} {size}" if name_key(charge.payee) in names_taken else charge.payee,
        "payee": charge.payee_id,
        "account": charge.account_id,
        "category": charge.category_id or "",
        "direction": "out",
        "amount": size,
        "match": "about" if charge.varies else "exact",
        "start": charge.next_date,
        "frequency": charge.frequency,
        "interval": charge.interval,
    }
