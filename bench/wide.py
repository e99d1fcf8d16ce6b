"""Times the pages of a wide budget: 500 categories, 100 accounts and 50 waiting proposals.

.venv/bin/python bench/wide.py [--categories N] [--database-url URL]

A fifth of the accounts are cards, a third of the categories have a target, and some are overspent.
Each figure is the server's CPU time, which other work on the machine hardly moves, and then the time on the clock.
"""

import sys
from collections.abc import Iterable
from functools import partial

from server import Client, Server, serving
from timing import arguments_for, duration, print_table, times_ms

from pursefold.domain.limits import ITEMS_PER_BATCH, PROPOSALS_PER_GRANT
from pursefold.domain.months import add_months
from pursefold.store.sql import chunks

RUNS = 7
AIM_MS = 300
ACCOUNTS = 100
CATEGORIES_PER_GROUP = 10
MONTHS = 3


def main() -> None:
    parser = arguments_for(__doc__)
    parser.add_argument("--categories", type=int, default=500)
    arguments = parser.parse_args()
    with serving(arguments.database_url) as server:
        budget = wide_budget(server, arguments.categories)
        session, rows, missed = server.sign_in(), [], []
        purchase = {"account": "Account 0", "category": "Envelope 0", "amount": "-1", "allow_duplicate": True}
        add = partial(server.write, "POST", f"{budget}/transactions", **purchase)
        for name, path in pages_of(server, budget).items():
            read = partial(server.send, "GET", path, None, session)
            size = len(read()[1])
            times = [times_ms(server, read, RUNS), times_ms(server, read, RUNS, before=add)]
            rows.append([name, *(f"{duration(cpu)} ({duration(clock)})" for cpu, clock in times), f"{size // 1000} KB"])
            if max(cpu for cpu, _ in times) >= AIM_MS:
                missed.append(name)
    print_table(["Page", "Again", "After a write", "Size"], rows)
    if missed:
        sys.exit(f"Over {AIM_MS} ms: {'; '.join(missed)}.")


def wide_budget(server: Server, categories: int) -> str:
    """Returns its path."""
    budget = f"/budgets/{server.write('POST', '/budgets', name='Wide')['id']}"
    months = [add_months(this_month(server, budget), -back) for back in range(MONTHS)]
    envelopes = [f"Envelope {n}" for n in range(categories)]
    for n in range(ACCOUNTS):
        kind = {"kind": "checking", "starting_balance": "5000"} if n % 5 else {"kind": "credit_card"}
        server.write("POST", f"{budget}/accounts", name=f"Account {n}", **kind)

    def run_batch(operation: str, steps: Iterable[dict[str, str]]) -> None:
        for some in chunks(steps, ITEMS_PER_BATCH):
            server.write("POST", f"{budget}/batch", steps=[{"operation": operation, "arguments": one} for one in some])

    grouped = ({"name": name, "group": f"Group {n // CATEGORIES_PER_GROUP}"} for n, name in enumerate(envelopes))
    run_batch("create_category", grouped)
    run_batch("set_target", ({"category": name, "kind": "monthly", "amount": "50"} for name in envelopes[::3]))
    purchases = (
        {"account": f"Account {n % ACCOUNTS}", "category": name, "payee": f"Shop {n}"}
        | {"date": f"{month}-01", "amount": f"-{20 + (n + 3 * back) % 35}"}
        for n, name in enumerate(envelopes)
        for back, month in enumerate(months)
    )
    for some in chunks(purchases, ITEMS_PER_BATCH):
        server.write("POST", f"{budget}/transactions/bulk", transactions=some)
    for month in months[-2::-1]:
        server.write("POST", f"{budget}/months/{month}/fill", source="average", months=1)
    agent = Client(server.port, server.bearer("--scope", "propose"))
    for n in range(PROPOSALS_PER_GRANT):
        move = {"from": envelopes[n], "to": envelopes[-1 - n], "amount": "1"}
        agent.write("POST", f"{budget}/months/{months[0]}/moves", **move)
    return budget


def this_month(server: Server, budget: str) -> str:
    return str(server.get(budget)["today"][:7])


def pages_of(server: Server, budget: str) -> dict[str, str]:
    month = server.get(f"{budget}/months/{this_month(server, budget)}")
    category = next(one for group in month["groups"] for one in group["categories"] if one["overspent"])
    return {
        "Budget": budget,
        "Budget, with an envelope open": f"{budget}/months/{month['month']}?category={category['id']}",
        "Proposals": f"{budget}/proposals",
        "Home": f"{budget}/home",
        "All transactions": f"{budget}/transactions",
        "Add": f"{budget}/add",
    }


if __name__ == "__main__":
    main()
