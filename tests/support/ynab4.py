"""A made-up budget of YNAB 4, and the folder that it is kept in. Each thing's id is its name."""

import json

from tests.support.actual_export import zipped

NOW, NEXT_MONTH, SPLIT = "Category/__ImmediateIncome__", "Category/__DeferredIncome__", "Category/__Split__"
ROOT = "Our Home~1A2B3C4D.ynab4"
DATA = f"{ROOT}/data2~0F0F0F0F"


def entity(kind, id_, version="A-1", **fields):
    return {"entityType": kind, "entityId": id_, "entityVersion": version} | fields


def transaction(id_, amount, category=None, date="2026-03-10", account="Checking", version="A-1", **more):
    fields = {"amount": amount, "categoryId": category, "date": date, "accountId": account, "accepted": True}
    return entity("transaction", id_, version, **fields | more)


def changes(device, start, end, *items):
    """The path and the content of a file of changes."""
    own = next(part for part in end.split(",") if part.startswith(device))
    content = {"shortDeviceId": device, "startVersion": start, "endVersion": end, "items": items}
    return {f"{DATA}/{device}/{start}_{own}.ydiff": json.dumps(content).encode()}


class Ynab4Budget(dict):
    def __init__(self, locale="en_US", knowledge="A-10"):
        lists = "accounts payees masterCategories monthlyBudgets transactions scheduledTransactions"
        super().__init__({name: [] for name in lists.split()}, fileMetaData={"currentKnowledge": knowledge})
        self["budgetMetaData"] = entity("budgetMetaData", "A2", currencyLocale=locale, currencyISOSymbol=None)
        self.account("Checking")
        self.category("Food", "Living")

    def account(self, name, **more):
        self["accounts"].append(entity("account", name, accountName=name, **{"onBudget": True} | more))
        self.payee(f"Transfer : {name}", targetAccountId=name)

    def payee(self, name, **more):
        self["payees"].append(entity("payee", name, name=name, **more))

    def category(self, id_, group, **more):
        master = self._listed("masterCategories", "masterCategory", group, name=group, subCategories=[])
        master["subCategories"].append(entity("category", id_, masterCategoryId=group, **{"name": id_} | more))

    def budget(self, month, category, amount, **more):
        parent = self._listed(
            "monthlyBudgets", "monthlyBudget", f"MB/{month}", month=f"{month}-01", monthlySubCategoryBudgets=[]
        )
        cell = entity("monthlyCategoryBudget", f"MCB/{month}/{category}", categoryId=category, budgeted=amount, **more)
        parent["monthlySubCategoryBudgets"].append(cell)

    def add(self, *details, **more):
        self["transactions"].append(transaction(*details, **more))

    def json(self):
        return json.dumps(self).encode()

    def zip(self, more_files=()):
        index = json.dumps({"formatVersion": "2", "relativeDataFolderName": DATA.partition("/")[2]}).encode()
        return zipped({f"{ROOT}/Budget.ymeta": index, f"{DATA}/A/Budget.yfull": self.json()} | dict(more_files))

    def _listed(self, name, kind, id_, /, **fields):
        if id_ not in [one["entityId"] for one in self[name]]:
            self[name].append(entity(kind, id_, **fields))
        return next(one for one in self[name] if one["entityId"] == id_)
