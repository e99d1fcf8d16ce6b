"""Judging a page with axe-core."""

from functools import cache

from tests.support.node import npm_package

WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


@cache
def _axe_source():
    return (npm_package("axe-core", "4.14.1") / "axe.min.js").read_text()


def violations(page, rules=None, leaving_out=()):
    """What breaks WCAG 2.2 AA, or just these axe rules, in the page as it is now: a line for each element."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {_axe_source()} }}")  # Unlike a script tag, this is not subject to the CSP.
    only = {"type": "rule", "values": rules} if rules else {"type": "tag", "values": WCAG_22_AA}
    options = {"runOnly": only, "resultTypes": ["violations"], "preload": False}
    scope = {"include": ["html"], "exclude": list(leaving_out)}
    found = page.evaluate("async (given) => (await axe.run(...given)).violations", [scope, options])
    return [
        f"{rule['id']} at {node['target'][0]}: {' '.join(node['failureSummary'].split())}"
        for rule in found
        for node in rule["nodes"]
    ]
