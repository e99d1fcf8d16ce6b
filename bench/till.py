"""Times a repeat visit to the Add page on a phone, from the start of its loading until its form can be used.

.venv/bin/python bench/till.py [--chromium PATH]

Chromium, 360 px wide, has opened a budget of 60 envelopes, 200 payees and 200 transactions once. Before each visit its
service worker is stopped, as when an app is opened afresh. A relay on loopback then slows all its traffic, the worker's
too. The form counts as ready at the first frame after all the page's scripts have run and htmx has taken it over.
"""

import argparse
import asyncio
import shutil
from contextlib import suppress
from statistics import median
from threading import Thread
from typing import NamedTuple

from playwright.sync_api import Page, sync_playwright
from server import Server, serving
from timing import duration, print_table

RUNS = 5
AIM_MS = 1000
NOTE_WHEN_READY = """addEventListener("DOMContentLoaded", function look() {
    const isReady = document.querySelector("#till[data-htmx-powered]");
    requestAnimationFrame(isReady ? () => (window.readyAfter = performance.now()) : look);
})"""
HAS_COPY = "async (home) => Boolean(navigator.serviceWorker.controller && await caches.match(`${home}/offline`))"


class Network(NamedTuple):
    round_trip_ms: int
    kilobits_a_second: int


NETWORKS = {
    "Slow: 400 kbit/s, 400 ms round trip": Network(400, 400),
    "Very slow: 50 kbit/s, 2 s round trip": Network(2000, 50),
    "Stalled: nothing comes back": Network(3_600_000, 1),
}
FAST = Network(0, 10_000_000)


class Relay:
    """Chromium's own throttling of a page leaves out what a service worker fetches."""

    def __init__(self, upstream: int) -> None:
        self.network, self._upstream = FAST, upstream
        self._connections: set[asyncio.Task[None] | None] = set()
        loop = asyncio.new_event_loop()
        Thread(target=loop.run_forever, daemon=True).start()
        listener = asyncio.run_coroutine_threadsafe(asyncio.start_server(self._connect, "127.0.0.1", 0), loop).result()
        self.port = listener.sockets[0].getsockname()[1]

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._connections.add(asyncio.current_task())  # The loop alone would not keep it.
        replies, requests = await asyncio.open_connection("127.0.0.1", self._upstream)
        await asyncio.gather(self._pass_on(reader, requests), self._pass_on(replies, writer))

    async def _pass_on(self, source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError):
            while data := await source.read(1 << 20):
                round_trip_ms, speed = self.network
                await asyncio.sleep((round_trip_ms / 2 + len(data) * 8 / speed) / 1000)
                target.write(data)
        target.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--chromium", default=shutil.which("chromium"))
    arguments = parser.parse_args()
    with (
        serving() as server,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=arguments.chromium) as browser,
    ):
        home, relay = furnished_budget(server), Relay(server.port)
        url = f"http://127.0.0.1:{relay.port}"
        context = browser.new_context(base_url=url, viewport={"width": 360, "height": 740}, is_mobile=True)
        cookies = (cookie.partition("=") for cookie in server.sign_in()["Cookie"].split("; "))
        context.add_cookies([{"name": name, "value": value, "url": url} for name, _, value in cookies])
        context.add_init_script(NOTE_WHEN_READY)
        page = context.new_page()
        page.goto(f"{home}/home")
        while not page.evaluate(HAS_COPY, home):
            page.wait_for_timeout(100)
        times = {}
        for name, relay.network in NETWORKS.items():
            times[name] = [ready_ms(page, f"{home}/add") for _ in range(RUNS)]
    rows = [[name, duration(median(its)), duration(max(its))] for name, its in times.items()]
    print_table(["Network", "Median", "Slowest"], rows)
    if max(map(median, times.values())) >= AIM_MS:
        raise SystemExit(f"A median missed the aim of {duration(AIM_MS)}.")


def furnished_budget(server: Server) -> str:
    home = f"/budgets/{server.write('POST', '/budgets', name='Home', currency='EUR')['id']}"
    server.write("POST", f"{home}/accounts", name="Checking")
    for number in range(60):
        server.write("POST", f"{home}/categories", name=f"Envelope {number}", group=f"Group {number % 8}")
    for number in range(200):
        purchase = {"amount": f"-{number + 1}.50", "payee": f"Shop {number}", "category": f"Envelope {number % 60}"}
        server.write("POST", f"{home}/transactions", account="Checking", **purchase)
    return home


def ready_ms(page: Page, address: str) -> float:
    page.goto("about:blank")
    tools = page.context.new_cdp_session(page)
    tools.send("ServiceWorker.enable")
    tools.send("ServiceWorker.stopAllWorkers")
    tools.detach()
    page.goto(address, wait_until="commit")
    return float(page.wait_for_function("() => window.readyAfter").json_value())


if __name__ == "__main__":
    main()
