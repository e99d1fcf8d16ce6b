"""What a rule is. Values are plain JSON: ids, minor units, ISO dates, and recurrences as they are stored.

An amount is a figure, and means the same number in any account's currency. It is kept in the budget's minor units, and
as decimal text where it has more decimals than those.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

Stage = Literal["pre", "default", "post"]
Match = Literal["all", "any"]
Direction = Literal["inflow", "outflow"]
SplitMethod = Literal["fixed-amount", "signed-amount", "fixed-percent", "remainder"]
Kind = Literal["text", "reference", "amount", "date", "flag"]

AMOUNT_METHODS = ("fixed-amount", "signed-amount")
IDENTITY_OPS = ("is", "isNot", "oneOf", "notOneOf")
LIST_OPS = ("oneOf", "notOneOf")
SEARCH_OPS = ("contains", "doesNotContain", "matches")
TAG_OPS = ("hasTags", "hasAnyTag")
ORDER_OPS = ("gt", "gte", "lt", "lte")
BUDGET_OPS = ("onBudget", "offBudget")


class Field(NamedTuple):
    kind: Kind
    ops: tuple[str, ...]
    can_be_set: bool = False


FIELDS = {
    "imported_payee": Field("text", IDENTITY_OPS + SEARCH_OPS),
    "payee_name": Field("text", IDENTITY_OPS + SEARCH_OPS + TAG_OPS, can_be_set=True),
    "notes": Field("text", ("is", "isNot", *SEARCH_OPS, *TAG_OPS), can_be_set=True),
    "payee": Field("reference", IDENTITY_OPS + SEARCH_OPS, can_be_set=True),
    "category": Field("reference", IDENTITY_OPS + SEARCH_OPS, can_be_set=True),
    "category_group": Field("reference", IDENTITY_OPS + SEARCH_OPS),
    "account": Field("reference", IDENTITY_OPS + SEARCH_OPS + BUDGET_OPS, can_be_set=True),
    "schedule": Field("reference", IDENTITY_OPS),
    "amount": Field("amount", ("is", "isapprox", "isbetween", *ORDER_OPS), can_be_set=True),
    "date": Field("date", ("is", "isapprox", *ORDER_OPS), can_be_set=True),
    "cleared": Field("flag", ("is",), can_be_set=True),
    "reconciled": Field("flag", ("is",)),
    "transfer": Field("flag", ("is",)),
    "parent": Field("flag", ("is",)),
}
LINE_FIELDS = ("category", "payee", "payee_name", "notes")

ActionOp = Literal["set", "prepend-notes", "append-notes", "link-schedule", "delete-transaction", "set-split-amount"]


def in_finer_units(figure: int | str | Fraction, more_decimals: int) -> Fraction:
    """A rule's amount in the minor units of a currency with so many more decimals than the budget's."""
    return Fraction(figure) * Fraction(10) ** more_decimals


@dataclass(frozen=True)
class Condition:
    field: str
    op: str
    value: Any = None
    direction: Direction | None = None  # An amount must go this way, and its size is compared.

    @property
    def amounts(self) -> list[Fraction]:
        return list(map(Fraction, self.value if self.op == "isbetween" else [self.value]))

    @property
    def ids(self) -> list[str]:
        if FIELDS[self.field].kind != "reference" or self.op not in IDENTITY_OPS or self.value is None:
            return []
        return list(self.value) if self.op in LIST_OPS else [self.value]


@dataclass(frozen=True)
class Action:
    op: ActionOp
    field: str | None = None
    value: Any = None  # A percentage is decimal text.
    line: int = 0  # From 1, the line of a split that it is aimed at.
    method: SplitMethod | None = None
    # An imported action that is kept to be read, but never run. `value` is then its source.
    not_run: Literal["template", "formula"] | None = None

    @property
    def ids(self) -> list[str]:
        refers = self.op == "link-schedule" or (self.field is not None and FIELDS[self.field].kind == "reference")
        return [self.value] if refers and self.value is not None and not self.not_run else []


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    actions: tuple[Action, ...]
    stage: Stage = "default"
    match: Match = "all"
    id: str = ""

    @property
    def is_for_money_in(self) -> bool:
        """Whether its conditions let no money out through."""
        needs_money_in = [
            one.field == "amount"
            and one.direction != "outflow"
            and (one.direction == "inflow" or (one.op not in ("lt", "lte") and min(one.amounts) >= 0))
            for one in self.conditions
        ]
        return any(needs_money_in) if self.match == "all" else all(needs_money_in)

    @property
    def ids(self) -> set[str]:
        """Of the accounts, categories, groups, payees and schedules that it names."""
        parts: list[Condition | Action] = [*self.conditions, *self.actions]
        return {id_ for part in parts for id_ in part.ids}
