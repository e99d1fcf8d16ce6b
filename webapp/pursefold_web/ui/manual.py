"""The manual's guide as HTML, and which part of it is about which page."""

import re
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from pursefold_web.ui.folders import GUIDE

# By a part of a page's address. The last part that is listed decides.
PARTS = {
    "home": "getting-started",
    "first-budget": "getting-started#start-from-bank-files",
    "display": "getting-started#keys-and-display",
    "months": "budgeting",
    "afford": "budgeting#move-money",
    "categories": "budgeting",
    "settings": "budgeting",
    "month-start": "budgeting#start-months-on-payday",
    "accounts": "transactions",
    "transactions": "transactions",
    "loan": "transactions#loans",
    "debts": "transactions#loans",
    "add": "transactions#add-and-edit",
    "tags": "transactions#find",
    "review": "transactions#review",
    "payees": "transactions#merge-and-close",
    "import": "bank-data#import-a-statement",
    "imports": "bank-data#import-a-statement",
    "banks": "bank-data#link-a-bank",
    "rates": "currencies#exchange-rates",
    "reports": "reports",
    "rules": "rules-and-schedules#categorize-with-a-rule",
    "schedules": "rules-and-schedules#schedule-a-bill",
    "calendar-feed": "rules-and-schedules#see-bills-in-your-calendar",
    "offline": "getting-started#on-a-phone",
    "members": "sharing-and-undo#invite-someone",
    "activity": "sharing-and-undo#undo",
    "proposals": "sharing-and-undo#approve-an-agents-proposal",
    "notifications": "sharing-and-undo#notifications",
    "connections": "sharing-and-undo#approve-an-agents-proposal",
}
_MARKDOWN = MarkdownIt("js-default")


class Chapter(NamedTuple):
    title: str
    html: Markup


def manual_address(path: str) -> str:
    if path == "/budgets/import":
        return "/manual/moving-in"
    is_budget = re.fullmatch(r"/budgets/\w+_\w+", path)
    parts = (PARTS.get(part) for part in reversed(path.split("/")))
    return "/manual/" + next(filter(None, parts), "budgeting" if is_budget else "getting-started")


@cache
def chapters() -> dict[str, Chapter]:
    """By the name in their address, the one to read first at the top."""
    paths = sorted(GUIDE.glob("*.md"), key=lambda path: (path.stem != "getting-started", path.stem))
    return {path.stem: _chapter(path.read_text(encoding="utf-8")) for path in paths}


def _chapter(text: str) -> Chapter:
    tokens = _MARKDOWN.parse(text)
    for place, token in enumerate(tokens):
        if token.type == "heading_open":  # The same anchors as the links between the files use.
            token.attrSet("id", re.sub(r"[^\w -]", "", tokens[place + 1].content.lower()).replace(" ", "-"))
        if token.type in ("th_open", "td_open"):
            token.attrs.pop("style", None)
        _point_links(token.children or [])
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return Chapter(tokens[1].content, Markup(html))  # noqa: S704  It is the project's own text.


def _point_links(inline: list[Token]) -> None:
    """Only the guide is served, so a link to the manual's other folders stays as plain words."""
    is_served = True
    for token in inline:
        if token.type == "link_open":
            address = str(token.attrs["href"])
            is_served = not address.startswith("../")
            token.attrSet("href", address if "://" in address else address.replace(".md", ""))
        if token.type in ("link_open", "link_close"):
            token.hidden = not is_served
