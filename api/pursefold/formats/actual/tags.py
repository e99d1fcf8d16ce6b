"""In Actual, a transaction's tags are the #words in its notes."""

import re
from collections import defaultdict

from pursefold.domain import limits
from pursefold.domain.errors import TooLarge
from pursefold.domain.rules.transactions import hashtags
from pursefold.formats.databases import FLAG, TEXT, Tables
from pursefold.formats.records import TagRecord, TransactionRecord

_COLOR = re.compile("#[0-9a-fA-F]{6}")


class Tags:
    def __init__(self, tables: Tables) -> None:
        columns = {"tag": TEXT, "color": TEXT, "description": TEXT, "tombstone": FLAG}
        self._by_name = {
            row.tag: TagRecord(
                row.tag, row.tag, row.color if _COLOR.fullmatch(row.color or "") else None, row.description
            )
            for row in tables.rows("tags", "tag IS NOT NULL AND NOT tombstone", "tag", **columns)
        }
        self._listed = set(self._by_name)
        self._accounts: defaultdict[str, set[str]] = defaultdict(set)
        self._uses = 0  # A tag counts once in each account.

    def kept_for(self, accounts: set[str]) -> list[TagRecord]:
        """Those that Actual lists, and those that a transaction of these accounts has."""
        return [tag for name, tag in self._by_name.items() if name in self._listed or self._accounts[name] & accounts]

    def give_to(self, record: TransactionRecord) -> None:
        words = hashtags(record.notes) if record.notes else []
        for line in record.lines:
            if line.notes:
                words += hashtags(line.notes)
        if words:
            record.tags = [self._by_name.setdefault(word, TagRecord(word, word)).key for word in dict.fromkeys(words)]
            for word in record.tags:
                self._uses += record.account not in self._accounts[word]
                self._accounts[word].add(record.account)
            if self._uses > limits.EXPORT_ROWS:
                raise TooLarge("An export may have at most {most:,} tags.", most=limits.EXPORT_ROWS)
