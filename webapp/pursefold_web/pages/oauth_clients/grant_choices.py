"""Reading the fields of grant_choices.html."""

from pursefold.budgets.service import BudgetView, list_budgets
from pursefold.core.caller import Caller
from pursefold.core.models import NoInput
from pursefold.domain.access import Access
from pursefold.domain.money import Currency
from pursefold.users.tokens import GrantView, GuardedLimits
from pursefold_web.ui.forms import FieldError, Form
from pursefold_web.ui.visits import current_locale
from pursefold_web.ui.writes import typed_amount

DEFAULT_LIMITS = {"transactions_per_hour": str(GuardedLimits().transactions_per_hour)}


def ticked_at_first(budgets: list[BudgetView]) -> dict[str, str]:
    """With several budgets, the person has to say which."""
    if len(budgets) > 1:
        return {}
    return {"budget": budgets[0].id} if budgets else {"all_budgets": "yes"}


def chosen_budgets(form: Form) -> list[str] | None:
    """None for all of them."""
    if "all_budgets" in form:
        return None
    if "budget" not in form:
        raise FieldError("budgets", "Choose at least one budget.")
    return form.all("budget")


def chosen_limits(form: Form, caller: Caller) -> GuardedLimits:
    """Their fields are hidden beside any other access, so no error in them could be seen."""
    return typed_limits(form, caller) if form["access"] == Access.GUARDED else GuardedLimits()


def limits_form(grant: GrantView) -> Form:
    largest = f"{grant.largest_amount:f}".replace(".", current_locale().decimal_mark) if grant.largest_amount else ""
    return Form({"transactions_per_hour": str(grant.transactions_per_hour), "largest_amount": largest})


def typed_limits(form: Form, caller: Caller) -> GuardedLimits:
    """The amount holds in each of the person's budgets, so it may have the decimals of any of them."""
    currencies = [Currency(one.currency, one.decimals) for one in list_budgets(caller, NoInput()).items]
    finest = max(currencies, key=lambda currency: currency.exponent, default=Currency.from_code("USD"))
    return form.parse(
        GuardedLimits,
        transactions_per_hour=form["transactions_per_hour"].strip() or DEFAULT_LIMITS["transactions_per_hour"],
        largest_amount=typed_amount(form, "largest_amount", finest) if form["largest_amount"].strip() else None,
    )
