"""In Actual, a transaction's tags are the #words in its notes."""

import re

from pursefold.domain.rules.transactions import hashtags
from pursefold.formats.databases import FLAG, TEXT, Tables
from pursefold.formats.records import BudgetFile, TagRecord

_COLOR = re.compile("#[0-9a-fA-F]{6}")


def read_tags(tables: Tables, file: BudgetFile) -> None:
    columns = {"tag": TEXT, "color": TEXT, "description": TEXT, "tombstone": FLAG}
    tags = {
        row.tag: TagRecord(row.tag, row.tag, row.color if _COLOR.fullmatch(row.color or "") else None, row.description)
        for row in tables.rows("tags", "tag IS NOT NULL AND NOT tombstone", "tag", **columns)
    }
    for record in file.transactions:
        words = hashtags(record.notes) if record.notes else []
        for line in record.lines:
            if line.notes:
                words += hashtags(line.notes)
        if words:
            record.tags = [tags.setdefault(word, TagRecord(word, word)).key for word in dict.fromkeys(words)]
    file.tags = list(tags.values())
