"""Everything in an Actual export that does not carry over as it stands."""

from pursefold.domain.messages import message
from pursefold.formats.import_warnings import WarningKind


class Quirk(WarningKind):
    DELETED_ACCOUNT_KEPT = message("A deleted account is kept, closed, because Actual still counts its transactions.")
    SECOND_INCOME_GROUP = message(
        "Only Actual's first income group adds to To Budget, so the others are marked as not counted."
    )
    INCOME_IN_SPENDING_GROUP = message(
        "An income category in a spending group moved to an income group that is not counted."
    )
    SPENDING_IN_INCOME_GROUP = message(
        "A spending category in an income group became an income category. Figures that involve it may differ."
    )
    CATEGORY_WITHOUT_GROUP = message("A category whose group is gone is left out, as Actual does not show it.")

    NO_DATE = message("A transaction with no readable date is left out.")
    NO_ACCOUNT = message("A transaction whose account is gone is left out.")
    NO_PARENT = message("A line of a split that is gone is left out, as Actual's budget does not count it.")
    DATE_MOVED = message("A date that does not exist, or lies outside 1900 to 2200, moved to the nearest one allowed.")
    CATEGORY_GONE = message("A transaction whose category is gone has none.")
    CATEGORY_OFF_BUDGET = message(
        "A category on a transaction in an off-budget account is dropped, as Actual never counts it."
    )
    CATEGORY_ON_PARENT = message(
        "A category on a split as a whole is dropped, as Actual counts only those of its lines."
    )
    CATEGORY_IN_NO_MONTH = message(
        "A transaction that falls in none of Actual's months lost its category, which never counted."
    )
    RECONCILED_NOT_CLEARED = message("A reconciled transaction that was not cleared is now cleared.")
    SPLIT_UNBALANCED = message(
        "A split's lines did not add up to its amount. Their sum was kept, as in Actual's balances."
    )
    SPLIT_WITHOUT_LINES = message("A split with no lines has the amount 0, as in Actual's balances.")
    LINE_ON_ITS_OWN = message("A line that differs from its split in account or month became a transaction of its own.")
    LINE_DATE = message("A line dated on another day of its split's month takes the split's date.")
    TRANSFER_ONE_SIDED = message("A transfer with no other side became an ordinary transaction.")
    TRANSFER_UNEQUAL = message("A side of a transfer whose amounts differ became an ordinary transaction.")
    TRANSFER_CATEGORIZED = message(
        "A side of a categorized transfer between on-budget accounts became an ordinary transaction, "
        "so that the category still counts."
    )

    BEFORE_FIRST_MONTH = message(
        "An amount, hold or carry-over before Actual's first month is left out, as Actual ignores it."
    )
    MONTH_UNUSABLE = message(
        "An amount or hold in a month that is unreadable, or lies outside 1900 to 2200, is left out."
    )
    BUDGETED_FOR_DELETED = message("An amount budgeted for a deleted category is left out, as Actual ignores it.")
    BUDGETED_FOR_INCOME = message(
        "An amount budgeted for income in an envelope budget is left out, as Actual ignores it."
    )
    OTHER_MODE = message(
        "An amount or hold from when the budget was in its other mode (envelope or tracking) is left out."
    )

    RULE_UNREADABLE = message("A rule with a condition or an action that cannot be read is left out.")
    RULE_SEARCHES_NAME = message(
        "A rule that searches a payee, category or account for text looks in its name, not its id."
    )
    SCHEDULE_UNREADABLE = message("A schedule whose dates or amount cannot be read is left out.")
    SCHEDULE_PART_LOST = message(
        "A schedule lost an account or payee that is gone, or a further condition of its rule."
    )

    TEMPLATE_LEFT_OUT = message(
        "A budget template that no target can stand for is left out. One in the notes is still there."
    )
    TEMPLATE_SIMPLIFIED = message(
        "A template became a target, which has no priority, takes back nothing above a limit, and always saves ahead."
    )
    BANK_LINKS = message("An account's link to a bank is not carried over.")
    ACCOUNT_GROUPS = message("Groups of accounts are not carried over. The accounts are.")
    REPORTS = message("Saved reports that no report here can stand for are not carried over.")
    FILTERS = message("Saved filters are not carried over.")
    PAYEE_LOCATIONS = message("Payees' locations are not carried over.")
