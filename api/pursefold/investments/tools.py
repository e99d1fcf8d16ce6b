"""Tools for investments and property."""

from pursefold.core.tool_text import labelled
from pursefold.core.tools import FULL, tool
from pursefold.domain.text import quoted
from pursefold.investments.service import Gains, ValueUpdated, get_account_gains, update_account_value


@tool("update_account_value", update_account_value, FULL)
def describe_value(done: ValueUpdated) -> str:
    difference = f"a {'loss' if done.gain < 0 else 'gain'} of {abs(done.gain)}"
    return f"{quoted(done.account)} was worth {done.value} on {done.date}, {difference}. Today it has {done.balance}."


@tool("get_account_gains", get_account_gains, FULL)
def describe_gains(found: Gains) -> str:
    figures = labelled(**found.model_dump(include={"opening", "contributions", "withdrawals", "gains", "valued_on"}))
    return f"{quoted(found.account)} is worth {found.value} {found.currency}: {figures}."
