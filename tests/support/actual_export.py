"""Builds small exports in Actual Budget's format. Amounts are hundredths; keyword arguments are Actual's columns."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing
from itertools import count

from tests.support.rest import Household

_TABLES = {
    "preferences": "value TEXT",
    "accounts": "name TEXT, offbudget INTEGER DEFAULT 0, closed INTEGER DEFAULT 0, sort_order REAL, account_id TEXT",
    "category_groups": "name TEXT, is_income INTEGER DEFAULT 0, hidden BOOLEAN DEFAULT 0, sort_order REAL",
    "categories": "name TEXT, cat_group TEXT, is_income INTEGER DEFAULT 0, hidden BOOLEAN DEFAULT 0, sort_order REAL,"
    " goal_def TEXT",
    "category_mapping": "transferId TEXT",
    "payees": "name TEXT, transfer_acct TEXT",
    "payee_mapping": "targetId TEXT",
    "transactions": "acct TEXT, date INTEGER, amount INTEGER, category TEXT, description TEXT, notes TEXT,"
    " isParent INTEGER DEFAULT 0, isChild INTEGER DEFAULT 0, parent_id TEXT, transferred_id TEXT, sort_order REAL,"
    " cleared INTEGER DEFAULT 1, reconciled INTEGER DEFAULT 0, financial_id TEXT, imported_description TEXT,"
    " starting_balance_flag INTEGER DEFAULT 0, schedule TEXT",
    "zero_budgets": "month INTEGER, category TEXT, amount INTEGER DEFAULT 0, carryover INTEGER DEFAULT 0",
    "reflect_budgets": "month INTEGER, category TEXT, amount INTEGER DEFAULT 0, carryover INTEGER DEFAULT 0",
    "zero_budget_months": "buffered INTEGER DEFAULT 0",
    "notes": "note TEXT",
    "tags": "tag TEXT, color TEXT, description TEXT",
    "rules": "stage TEXT, conditions_op TEXT, conditions TEXT, actions TEXT",
    "schedules": "name TEXT, rule TEXT, completed INTEGER DEFAULT 0, posts_transaction INTEGER DEFAULT 0",
    "schedules_next_date": "schedule_id TEXT, local_next_date INTEGER, local_next_date_ts INTEGER,"
    " base_next_date INTEGER, base_next_date_ts INTEGER",
    "custom_reports": "name TEXT, start_date TEXT, end_date TEXT, date_static INTEGER, date_range TEXT, mode TEXT,"
    " group_by TEXT, balance_type TEXT, graph_type TEXT, interval TEXT, conditions TEXT, conditions_op TEXT,"
    " selected_categories TEXT, include_current INTEGER, show_offbudget INTEGER",
}
EXPORTED_AT = (2026, 6, 15, 9, 0, 0)


class ActualExport:
    """The id of an account, group, category or payee is its name, unless `id` says otherwise."""

    def __init__(self, name="Household"):
        self.metadata = {"id": "household-1", "budgetName": name}
        self.rows = {table: [] for table in _TABLES}
        self.statements = []  # SQL to run last
        self._numbers = count(1)
        self.prefer(defaultCurrencyCode="USD")

    @classmethod
    def household(cls, name="Household"):
        """Checking and Savings, the envelopes Food, Home and Fun, and the income category Salary."""
        export = cls(name)
        for account in ("Checking", "Savings"):
            export.account(account)
        export.group("Living")
        export.group("Income", is_income=1)
        for category in ("Food", "Home", "Fun"):
            export.category(category)
        export.category("Salary", "Income", is_income=1)
        return export

    def insert(self, table, **columns):
        row = {"id": f"row-{next(self._numbers):06}"} | columns
        self.rows[table].append(row)
        return row["id"]

    def update(self, table, id_, **columns):
        next(row for row in self.rows[table] if row["id"] == id_).update(columns)

    def account(self, name, **columns):
        id_ = self._listed("accounts", name, columns)
        self.payee("", id=f"to {id_}", transfer_acct=id_)
        return id_

    def group(self, name, **columns):
        return self._listed("category_groups", name, columns)

    def category(self, name, group="Living", **columns):
        id_ = self._listed("categories", name, {"cat_group": group} | columns)
        return self.insert("category_mapping", id=id_, transferId=id_)

    def payee(self, name, **columns):
        id_ = self.insert("payees", **{"id": name, "name": name} | columns)
        return self.insert("payee_mapping", id=id_, targetId=id_)

    def add(self, amount, category=None, date=20260310, acct="Checking", **columns):
        fields = {"amount": amount, "category": category, "date": date, "acct": acct}
        return self.insert("transactions", **fields | {"sort_order": next(self._numbers)} | columns)

    def split(self, total, *lines, date=20260310, acct="Checking", **columns):
        """Each line is a dict of its columns. Returns the ids of the parent and of each line."""
        parent = self.add(total, date=date, acct=acct, isParent=1, **columns)
        shared = {"date": date, "acct": acct, "isChild": 1, "parent_id": parent}
        return [parent, *(self.add(**shared | {"sort_order": -at} | line) for at, line in enumerate(lines))]

    def transfer(self, amount, source="Checking", target="Savings", date=20260310):
        out = self.add(-amount, date=date, acct=source, description=f"to {target}")
        return self.link(out, self.add(amount, date=date, acct=target, description=f"to {source}"))

    def link(self, one, other):
        self.update("transactions", one, transferred_id=other)
        self.update("transactions", other, transferred_id=one)
        return one, other

    def budget(self, month, category, amount=0, table="zero_budgets", **columns):
        self.insert(table, month=month, category=category, amount=amount, **columns)

    def prefer(self, **preferences):
        self.rows["preferences"] = [row for row in self.rows["preferences"] if row["id"] not in preferences]
        for name, value in preferences.items():
            self.insert("preferences", id=name, value=value)

    def database(self):
        with closing(sqlite3.connect(":memory:")) as connection:
            for table, columns in _TABLES.items():
                connection.execute(
                    f"CREATE TABLE {table} (id TEXT PRIMARY KEY, {columns}, tombstone INTEGER DEFAULT 0)"
                )
                for row in self.rows[table]:
                    marks = ", ".join("?" * len(row))
                    connection.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", list(row.values()))
            connection.executescript(";".join(self.statements))
            return connection.serialize()

    def files(self):
        return {"db.sqlite": self.database(), "metadata.json": json.dumps(self.metadata).encode()}

    def zip(self):
        return zipped(self.files())

    def _listed(self, table, name, columns):
        return self.insert(table, **{"id": name, "name": name, "sort_order": next(self._numbers)} | columns)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, EXPORTED_AT), content, method)
    return buffer.getvalue()


def upload(api, content, **options):
    return api.request("POST", "/budgets/import", files={"file": ("export.zip", content)}, data=options)


class ImportedHousehold(Household):
    """An export, or a zip's bytes, imported over REST and found to keep every invariant."""

    def __init__(self, user, export, **options):
        api = user.api()
        response = upload(api, export if isinstance(export, bytes) else export.zip(), **options)
        assert response.status_code == 201, response.text
        self.report = response.json()
        super().__init__(user, api.token, self.report["id"])
        assert self.faults() == []

    @property
    def remarks(self):
        return {remark["kind"]: remark["count"] for remark in self.report["remarks"]}
