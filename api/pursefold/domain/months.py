"""Budget months. A month is its text, "YYYY-MM", which sorts in order of time."""

from datetime import date, timedelta

Month = str


class BudgetCalendar:
    """Which of a budget's months a date is in. `Context.calendar` is the one to ask."""

    def month_of(self, day: date) -> Month:
        return day.isoformat()[:7]

    def first_day(self, month: Month) -> date:
        return date.fromisoformat(f"{month}-01")

    def last_day(self, month: Month) -> date:
        return self.first_day(add_months(month, 1)) - timedelta(days=1)


def add_months(month: Month, count: int) -> Month:
    year, index = divmod(int(month[:4]) * 12 + int(month[5:]) - 1 + count, 12)
    return f"{year:04}-{index + 1:02}"


def months_between(first: Month, last: Month) -> int:
    return (int(last[:4]) - int(first[:4])) * 12 + int(last[5:]) - int(first[5:])
