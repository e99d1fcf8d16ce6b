"""What all pages share: errors, static files, the phone's width, and users' text staying text."""

import re

from playwright.sync_api import expect

from pursefold_web.pages.assets import STATIC, static_url
from tests.support.browser import PHONE

MARKUP = "<img src=x onerror=alert(1)>\"'{{7*7}}"


def pages_of(home):
    base, row = f"/budgets/{home.id}", home.rows()[0]
    register = f"{base}/accounts/{row['account_id']}"
    in_budget = [f"{base}/months/2026-03", f"{base}/transactions", register, f"{register}?edit={row['id']}"]
    others = ["/budgets", "/budgets/new", "/budgets/import", "/connections", "/connections/tokens/new"]
    return [*in_budget, f"{base}/accounts/new", *others]


def household_named(user, name, amount="-1.00"):
    home = user.new_budget(name)
    home.post("/accounts", name=name)
    home.post("/categories", name=name, group=name)
    home.add(amount, name, account=name, payee=f"{name} shop", notes=name, tags=[name])
    user.token(name=name)
    return home


def test_people_get_error_pages_and_programs_get_problem_documents(web):
    for path, media_type in {"/nothing": "text/html", "/budgets/x": "text/html", "/api/v1/x": "problem+json"}.items():
        reply = web.get(path)
        assert reply.status_code == 404
        assert media_type in reply.headers["Content-Type"]


def test_every_link_leads_to_a_page(web, home):
    home.add("-1.00", "Food")
    links = {link for path in pages_of(home) for link in re.findall(r'href="(/[^"#]*)', web.get(path).text)}
    assert len(links) > 20
    for link in links:
        assert web.get(link.replace("&amp;", "&")).status_code in (200, 303), link


def test_all_our_script_and_css_together_are_light_and_cached(web):
    files = [path for path in STATIC.rglob("*") if path.suffix in (".js", ".css") and "swagger-ui" not in path.parts]
    replies = [web.get(static_url(path.relative_to(STATIC).as_posix())) for path in files]
    assert all("immutable" in reply.headers["Cache-Control"] for reply in replies)
    assert sum(reply.num_bytes_downloaded for reply in replies) < 100_000
    assert web.get(static_url("vendor/htmx/htmx.min.js")).headers["Content-Encoding"] == "gzip"


def test_markup_in_names_stays_text(page, user):
    home = household_named(user, MARKUP)
    for path in pages_of(home):
        page.goto(path)
        assert MARKUP in page.locator("body").inner_text()
        assert page.locator("img[src=x]").count() == 0
    page.goto(f"/budgets/{home.id}/transactions")
    page.get_by_label("Out").fill(MARKUP)
    page.get_by_label("Out").press("Enter")
    expect(page.get_by_role("alert").first).to_contain_text("<img src=x")
    expect(page.locator("#payees option").first).to_have_attribute("value", f"{MARKUP} shop")
    assert page.locator("img[src=x]").count() == 0


def test_nothing_scrolls_sideways_on_a_phone(open_page, server, user):
    page = open_page(server, user, **PHONE)
    for path in pages_of(household_named(user, "Unbroken" * 20, "-98765432.10")):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path


def test_the_api_docs_work_with_no_request_to_anyone_else(open_page, server, home):
    page, requested = open_page(server), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto("/docs")
    page.get_by_role("button", name="Authorize").click()
    page.get_by_role("textbox").fill(home.token)
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close").last.click()
    page.get_by_text("List Budgets", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text(home.id)
    assert all(url.startswith((server.url, "data:", "blob:")) for url in requested)
