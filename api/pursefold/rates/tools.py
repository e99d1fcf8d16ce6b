"""Tools for exchange rates."""

from pursefold.core.models import Page
from pursefold.core.tool_text import describe_deleted, flags, lines, next_page, paragraph
from pursefold.core.tools import FULL, tool
from pursefold.rates.service import RateView, delete_rate, list_rates, set_rate


@tool("get_rates", list_rates, FULL)
def describe_rates(page: Page[RateView]) -> str:
    return paragraph(lines(map(_describe, page.items), "There is no such rate."), next_page(page.next_cursor))


@tool("set_rate", set_rate, FULL)
def describe_set_rate(rate: RateView) -> str:
    return f"Set. {_describe(rate)}"


tool("delete_rate", delete_rate, FULL)(describe_deleted)


def _describe(rate: RateView) -> str:
    return f"{rate.date}: 1 {rate.currency} = {rate.rate} {rate.budget_currency}{flags(fetched=rate.fetched)}"
