"""The MCP Apps, as a host shows them."""

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.app_host import show_app

MARKUP = "<img src=x onerror=alert(1)></script>"
CHART = "Chart.getChart(document.querySelector('.plot canvas'))"
SERIES = f"{CHART}.data.datasets.map((one) => [one.label, ...one.data])"
MARCH = {"start_date": "2026-03-01", "end_date": "2026-03-31"}


@pytest.fixture
def host(browser, set_time):
    """A phone's page. Any request or error fails the test."""
    set_time("2026-04-10T12:00Z")
    faults = []
    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        context.on("request", lambda request: faults.append(request.url))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        yield context.new_page()
    assert faults == []


def expect_to_fit(host, app):
    app.wait_for_function("() => innerHeight === Math.ceil(document.body.getBoundingClientRect().height)")
    assert app.evaluate("document.documentElement.scrollWidth") == host.viewport_size["width"]
    assert violations(app) == []


def test_a_report_is_a_chart_with_its_table_in_the_hosts_theme_and_size(host, home, agent):
    home.add("-1234.50", "Food", "2026-03-02", payee=MARKUP)
    home.add("-8.00", "Fun", "2026-03-03")
    home.add("-40.00", "Food", "2025-03-15", payee=MARKUP)
    app = show_app(host, agent, "run_report", **MARCH, group_by="payee", compare="previous_year")
    expect(app.locator("tbody tr > *")).to_have_text(
        [MARKUP, "−1,234.50", "−40.00", "−1,194.50", "No payee", "−8.00", "0.00", "−8.00"]
    )
    assert [series[1:] for series in app.evaluate(SERIES)] == [[1234.5, 8], [40, 0]]
    expect_to_fit(host, app)
    app.get_by_role("button", name="Open in Pursefold").click()
    host.wait_for_function("() => opened.length")
    assert host.evaluate("opened") == [
        agent.data("run_report", **MARCH, group_by="payee", compare="previous_year")["url"]
    ]

    dark = {"theme": "dark", "styles": {"variables": {"--color-text-secondary": "rgb(200, 210, 220)"}}}
    host.evaluate("(changes) => bridge.sendHostContextChange(changes)", dark)
    expect(app.locator("body")).to_have_css("background-color", "rgb(22, 23, 27)")
    assert app.evaluate(f"{CHART}.options.scales.x.ticks.color") == "rgb(200, 210, 220)"
    expect_to_fit(host, app)
    host.set_viewport_size({"width": 600, "height": 740})
    app.wait_for_function(f"() => {CHART}.width > 500")
    host.evaluate("bridge.sendHostContextChange({ containerDimensions: { maxHeight: 200 } })")
    expect(host.locator("iframe")).to_have_css("height", "200px")
    assert host.evaluate("bridge.teardownResource({})") == {}


def test_periods_are_stacked_up_to_their_total_and_an_empty_or_refused_report_has_no_chart(host, home, agent):
    for size in range(1, 8):
        home.add(f"-{size}.10", "Food", "2026-03-02", payee=f"Shop {size}")
    app = show_app(host, agent, "run_report", **MARCH, group_by="payee", step="month", limit=6)
    expect(app.locator("figcaption > span")).to_have_count(6)
    assert app.evaluate(SERIES)[-2:] == [["Shop 3", 3.1], ["All others", 3.2]]
    expect(app.locator("tfoot td")).to_have_text(["−28.70", "−28.70"])
    expect_to_fit(host, app)

    app = show_app(host, agent, "run_report", group_by="month")
    expect(app.locator("tbody th")).to_have_text(["Mar 2026"])
    assert app.evaluate(SERIES)[0][1:] == [28.7, 0]
    for arguments, words in [({"measure": "income"}, "Nothing matches."), ({"group_by": "colour"}, "'payee'")]:
        app = show_app(host, agent, "run_report", **arguments)
        expect(app.locator("main")).to_contain_text(words)
        expect(app.locator("canvas")).to_have_count(0)


def test_a_month_shows_its_envelopes_and_says_which_are_overspent(host, home, agent):
    home.post("/categories", name=MARKUP, group="Living")
    home.add("1000.00", "Salary", "2026-03-01")
    home.budget("2026-03", Food="100.00", Fun="20.00")
    home.add("-25.00", "Food", "2026-03-02")
    home.add("-30.00", "Fun", "2026-03-02")
    app = show_app(host, agent, "get_budget_month", {"theme": "dark", "locale": "de-DE"}, month="2026-03")
    expect(app.locator("dl > div").first).to_have_text("To Budget880,00")
    expect(app.get_by_role("row", name="Food").get_by_role("cell")).to_have_text(["75,00"])
    expect(app.get_by_role("row", name="Overspent")).to_contain_text("Fun OverspentBudgeted 20,00, spent −30,00")
    expect(app.get_by_role("rowheader").filter(has_text=MARKUP)).to_have_count(1)
    expect_to_fit(host, app)
