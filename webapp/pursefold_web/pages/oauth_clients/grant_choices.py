"""Reading the fields of grant_choices.html."""

from pursefold_web.ui.forms import FieldError, Form


def chosen_budgets(form: Form) -> list[str] | None:
    """None for all of them."""
    if "all_budgets" in form:
        return None
    if "budget" not in form:
        raise FieldError("budgets", "Choose at least one budget.")
    return form.all("budget")
