"""Which groups and categories the Budget page draws. Each is a form, so a budget with hundreds comes in pages."""

from dataclasses import dataclass
from itertools import pairwise

from pursefold.budgeting.months import EnvelopeView, MonthGroupView, MonthView

# Groups and categories are counted together.
MOST_ON_ONLY_PAGE = 200
PER_PAGE = 100


@dataclass(frozen=True)
class TablePage:
    groups: list[MonthGroupView]
    categories: dict[str, list[EnvelopeView]]  # by group's id

    def has(self, id_: str) -> bool:
        return id_ in self.categories or any(one.id == id_ for its in self.categories.values() for one in its)


def table_pages(month: MonthView, with_hidden: bool) -> list[TablePage]:
    """At least one. A page ends with a whole group, unless that group is too long for any page."""
    shown = [
        (group, [one for one in group.categories if with_hidden or not one.hidden])
        for group in month.groups
        if with_hidden or not group.hidden
    ]
    fits_on_one = sum(1 + len(categories) for _, categories in shown) <= MOST_ON_ONLY_PAGE
    size = MOST_ON_ONLY_PAGE if fits_on_one else PER_PAGE
    pages, room = [TablePage([], {})], size
    for group, categories in shown:
        for start in range(0, len(categories) or 1, size - 1):
            some = categories[start : start + size - 1]
            if 1 + len(some) > room:
                pages.append(TablePage([], {}))
                room = size
            pages[-1].groups.append(group)
            pages[-1].categories[group.id] = some
            room -= 1 + len(some)
    return pages


def followers(pages: list[TablePage]) -> dict[str, str]:
    """For the group and the category that end a page, the next one's id, which a drop below them needs."""
    found = {}
    for page, following in pairwise(pages):
        last, first = page.groups[-1], following.groups[0]
        if last.id == first.id:
            found[page.categories[last.id][-1].id] = following.categories[first.id][0].id
    groups = {group.id: group for page in pages for group in page.groups}.values()
    ends = {page.groups[-1].id for page in pages[:-1]}
    return found | {
        one.id: after.id for one, after in pairwise(groups) if one.id in ends and one.income == after.income
    }
