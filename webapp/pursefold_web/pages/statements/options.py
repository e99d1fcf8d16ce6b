"""From the import form to the options of a request, and back."""

from pursefold.formats.statements.columns import NO_COLUMN
from pursefold.formats.statements.model import Role
from pursefold.services.statements.requests import AUTOMATIC, StatementOptions, columns_by_role
from pursefold.services.statements.views import Reading
from pursefold_web.pages.forms import Form

ROLE_LABELS = {
    Role.DATE: "Date",
    Role.PAYEE: "Payee",
    Role.NOTES: "Notes",
    Role.AMOUNT: "Amount",
    Role.OUT: "Money out",
    Role.IN: "Money in",
    Role.SIGN: "Debit or credit",
    Role.FEE: "Fee on top",
    Role.BALANCE: "Balance",
    Role.STATUS: "Status",
    Role.ID: "Bank's id",
}
_PLAIN = ("date_order", "decimal_mark", "signs", "part", "skip_lines", "skip_deleted", "encoding")


def options_from(form: Form) -> StatementOptions:
    """The button `answer` carries one more option, as in "date_order:day_first"."""
    fields = {name: form[name] for name in _PLAIN if form[name]}
    columns = [f"{role}={form[f'{role}_column']}" for role in Role if form[f"{role}_column"]]
    option, _, value = form["answer"].partition(":")
    if option == "columns":
        columns.append(value)
    elif option == "skip_lines":
        fields[option] = f"{form[option]} {value}"
    elif option in _PLAIN:
        fields[option] = value
    if columns or "date_column" in form:
        fields["columns"] = ",".join(columns) or AUTOMATIC
    return form.parse(StatementOptions, **fields, keep_apart=form.all("keep_apart"))


def form_for(options: StatementOptions, reading: Reading | None) -> Form:
    """With what the account remembers filled in, so that it can be seen and changed."""
    values = {name: str(getattr(options, name) or "") for name in _PLAIN}
    values["skip_lines"] = ", ".join(map(str, options.skip_lines))
    if reading:
        values |= {"signs": reading.signs or "", "part": reading.part or ""}
        sent = columns_by_role(options.columns)
        values |= {
            f"{role}_column": str(reading.roles.get(role) or sent.get(role, NO_COLUMN)) for role in reading.chosen_roles
        }
    return Form([*values.items(), *(("keep_apart", str(row)) for row in options.keep_apart)])


def column_choices(reading: Reading, role: Role) -> list[tuple[str, str]]:
    names = [column.header or f"Column {number}" for number, column in enumerate(reading.columns, 1)]
    found = names[reading.roles[role] - 1] if role in reading.roles else "none"
    each = [
        (str(number), f"{name} ({column.example[:24]})" if column.example else name)
        for number, (name, column) in enumerate(zip(names, reading.columns, strict=True), 1)
    ]
    return [("", "Automatic" if role in reading.chosen_roles else f"Automatic: {found}"), *each, (NO_COLUMN, "None")]
