"""Exports of other apps, made up for tests, and a way to import them."""

import csv
import io
import json
import sqlite3
import zipfile
from contextlib import closing

from sqlalchemy import func, select

from pursefold.store.tables.people import Budget
from tests.support.rest import Household

REGISTER = "Account,Flag,Date,Payee,Category Group/Category,Category Group,Category,Memo,Outflow,Inflow,Cleared"
PLAN = "Month,Category Group/Category,Category Group,Category,Assigned,Activity,Available"
MONARCH = "Date,Merchant,Category,Account,Original Statement,Notes,Amount,Tags"
MINT = "Date,Description,Original Description,Amount,Transaction Type,Category,Account Name,Labels,Notes"


def table(headings, rows, separator=",", encoding="utf-8-sig", above=()):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([*above, headings.split(","), *rows])
    return text.getvalue().encode(encoding)


def lines(*texts):
    return "\n".join(texts).encode() + b"\n"


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def tracker_database(expenses=(), credits=()):
    with closing(sqlite3.connect(":memory:")) as database:
        shared = "id INTEGER PRIMARY KEY AUTOINCREMENT, date TEXT NOT NULL, amount REAL NOT NULL"
        database.execute(f"CREATE TABLE expenses({shared}, category TEXT, subcategory TEXT, note TEXT)")
        database.execute(f"CREATE TABLE credits({shared}, source TEXT, note TEXT)")
        database.executemany("INSERT INTO expenses VALUES (NULL, ?, ?, ?, ?, ?)", expenses)
        database.executemany("INSERT INTO credits VALUES (NULL, ?, ?, ?, ?)", credits)
        return database.serialize()


class YnabPlan(dict):
    """The JSON of YNAB's API. Each thing's id is its name."""

    def __init__(self, currency="USD"):
        lists = "accounts payees category_groups categories months transactions subtransactions scheduled_transactions"
        super().__init__({name: [] for name in lists.split()}, name="Ours", currency_format={"iso_code": currency})
        self.account("Checking")
        self.category("Inflow: Ready to Assign", "Internal Master Category")
        self.category("Uncategorized", "Internal Master Category")
        self.category("Food", "Living")

    def account(self, name, **more):
        self["accounts"].append({"id": name, "name": name, "type": "checking", "on_budget": True} | more)
        self["payees"].append({"id": f"to {name}", "name": f"Transfer : {name}", "transfer_account_id": name})

    def category(self, name, group, **more):
        if group not in [one["id"] for one in self["category_groups"]]:
            self["category_groups"].append({"id": group, "name": group})
        self["categories"].append({"id": name, "name": name, "category_group_id": group} | more)

    def month(self, month, ready=None, **figures):
        """Each figure is what was assigned and what is available."""
        categories = [{"id": name, "budgeted": one[0], "balance": one[1]} for name, one in figures.items()]
        self["months"].append({"month": f"{month}-01", "to_be_budgeted": ready, "categories": categories})

    def add(self, amount, category=None, date="2026-03-10", account="Checking", parts=(), **more):
        id_ = f"t{len(self['transactions'])}"
        row = {"id": id_, "date": date, "amount": amount, "account_id": account, "category_id": category}
        self["transactions"].append(row | {"cleared": "cleared", "approved": True} | more)
        self["subtransactions"] += [{"transaction_id": id_} | part for part in parts]

    def json(self, key="plan"):
        return json.dumps({"data": {key: self, "server_knowledge": 1}}).encode()


def send(user, *contents, **options):
    """Each content is bytes, or a file's name and its bytes."""
    files = [("file", one if isinstance(one, tuple) else ("export", one)) for one in contents]
    return user.api().request("POST", "/budgets/import", files=files, data=options)


def import_error(user, *contents, status=422, **options):
    """Requires that nothing was kept. Returns the cause."""

    def budgets():
        with user.server.site.database.read() as connection:
            return connection.scalar(select(func.count()).select_from(Budget))

    before, response = budgets(), send(user, *contents, **options)
    assert (response.status_code, budgets()) == (status, before), response.text
    return response.json()["detail"]


class Moved(Household):
    """Files imported over REST, and found to keep every invariant."""

    def __init__(self, user, *contents, **options):
        response = send(user, *contents, **options)
        assert response.status_code == 201, response.text
        self.report = response.json()
        self.remarks = {remark["kind"]: remark for remark in self.report["remarks"]}
        super().__init__(user, user.api().token, self.report["id"])
        assert self.faults() == []

    def register(self):
        """Oldest first: date, account, payee, amount and the lines' categories."""
        return [
            (row["date"], row["account"], row["payee"], row["amount"], *(line["category"] for line in row["lines"]))
            for row in reversed(self.rows())
        ]

    def groups(self):
        return {group["name"]: [one["name"] for one in group["categories"]] for group in self.month()["groups"]}


def archive_of(home):
    response = home.request("GET", "/export")
    assert response.status_code == 200, response.text
    return response.content
