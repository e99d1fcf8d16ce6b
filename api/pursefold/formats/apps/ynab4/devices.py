"""Bringing the copies and the changes of all a budget's devices together.

Each device numbers its edits, so an entity's version is like "B-12". A file's knowledge, such as "A-140,B-12", is the
last edit of each device that its writer had seen.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

Entity = dict[str, Any]
Knowledge = Counter[str]

_VERSION = re.compile(r"([A-Z]+)-([0-9]{1,15})", re.IGNORECASE)
_LISTS = {
    "accounts": "account",
    "payees": "payee",
    "masterCategories": "masterCategory",
    "monthlyBudgets": "monthlyBudget",
    "transactions": "transaction",
    "scheduledTransactions": "scheduledTransaction",
}
# A full copy has these inside their parents, and a file of changes beside them. Each has a field for its parent's id.
# A split's lines are always inside their transaction.
_CHILDREN = {
    "subCategories": ("category", "masterCategoryId"),
    "monthlySubCategoryBudgets": ("monthlyCategoryBudget", "parentMonthlyBudgetId"),
    "renameConditions": ("payeeStringCondition", "parentPayeeId"),
    "locations": ("location", "parentPayeeId"),
}


class Saved(NamedTuple):
    """One device's full copy, or one file of its changes."""

    knowledge: Knowledge
    entities: list[Entity]


def is_full_copy(content: object) -> bool:
    return isinstance(content, dict) and {"masterCategories", "accounts", "transactions"} <= content.keys()


def knowledge_in(text: object) -> Knowledge:
    found = Knowledge()
    for device, edit in _VERSION.findall(text if isinstance(text, str) else ""):
        found[device.upper()] = max(found[device.upper()], int(edit))
    return found


def full_copy(content: Entity) -> Saved:
    """Raises TypeError or KeyError if it is not shaped like one, as `changes` does."""
    if not is_full_copy(content):
        raise TypeError("not a full copy")
    tops = [entity | {"entityType": kind} for name, kind in _LISTS.items() for entity in content.get(name) or ()]
    tops.append({"entityId": "", **(content.get("budgetMetaData") or {}), "entityType": "budgetMetaData"})
    return _saved({**(content.get("fileMetaData") or {})}.get("currentKnowledge"), tops)


def changes(content: Entity) -> Saved:
    return _saved(content["endVersion"], content["items"])


def merge(newest: Saved, others: Iterable[Saved]) -> dict[str, list[Entity]]:
    """The entities by type, deleted ones too."""
    merged = {_key(entity): (entity, newest.knowledge) for entity in newest.entities}
    # A file that has seen another knows of more edits, so it comes after it.
    for knowledge, entities in sorted(others, key=lambda saved: saved.knowledge.total()):
        for entity in entities:
            held, its_knowledge = merged.get(_key(entity), ({}, Knowledge()))
            if not held or _replaces(entity, knowledge, held, its_knowledge):
                merged[_key(entity)] = (held | entity, knowledge)
    by_type: dict[str, list[Entity]] = {}
    for (kind, _), (entity, _) in merged.items():
        by_type.setdefault(kind, []).append(entity)
    return by_type


def _saved(stated: object, tops: Iterable[Entity]) -> Saved:
    entities = [entity for top in tops for entity in _flattened(top)]
    versions = (str(entity.get("entityVersion")) for entity in entities)
    return Saved(knowledge_in(",".join([str(stated), *versions])), entities)


def _flattened(parent: Entity) -> Iterator[Entity]:
    own = {name: value for name, value in {**parent}.items() if name not in _CHILDREN}
    own["entityType"], own["entityId"] = str(own["entityType"]), str(own["entityId"])
    yield own
    for name, (kind, link) in _CHILDREN.items():
        for position, child in enumerate(parent.get(name) or ()):
            stand_ins = {"entityId": f"{own['entityId']}/{position}", "entityVersion": own.get("entityVersion")}
            yield from _flattened(stand_ins | child | {"entityType": kind, link: own["entityId"]})


def _key(entity: Entity) -> tuple[str, str]:
    return entity["entityType"], entity["entityId"]


def _replaces(new: Entity, its_knowledge: Knowledge, held: Entity, held_knowledge: Knowledge) -> bool:
    new_version, held_version = (knowledge_in(entity.get("entityVersion")) for entity in (new, held))
    if new_version <= held_knowledge:
        return False
    if held_version <= its_knowledge:
        return True
    # Neither device had seen the other's edit. YNAB then prefers a deletion, and after that the earlier device.
    if bool(new.get("isTombstone")) != bool(held.get("isTombstone")):
        return bool(new.get("isTombstone"))
    return min(new_version) < min(held_version)
