"""Which of a table's columns of text name the other party."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.table.layout import Column, Table

_PARTIES = frozenset({"recipient", "payer", "counterparty"})
_TEXTS = frozenset({"name", "description", "memo"})
_NO_PAYEE = frozenset({"aside", "detail", "status", "id", "number", "account", "card", "currency"})


def payee_columns(table: Table, texts: Sequence[Column]) -> tuple[list[Column], list[Column], list[Column]]:
    """For money out and for money in, each the likeliest first, and then the columns of notes."""
    texts = [one for one in map(_without_fillers, texts) if one.sample]
    holder = _account_holder([one for one in texts if _is_party(one) or "name" in one.kinds])
    texts = [_without(one, {holder}) if holder and (_is_party(one) or "name" in one.kinds) else one for one in texts]

    def named(kind: str) -> list[Column]:
        return [one for one in texts if kind in one.kinds and "aside" not in one.kinds and one.sample]

    # Beside a column for the other party, a plain Name is the account's. So is what every row says.
    has_party = any(_is_party(one) and one.kinds & {"recipient", "counterparty"} for one in table.columns)
    is_party_filled = any(_is_party(one) and one.sample for one in texts)
    names = [
        one
        for one in named("name")
        if not _is_constant(one) and (not has_party or (len(one.sample) > 1 and not is_party_filled))
    ]
    descriptions, memos = sorted(named("description"), key=_is_constant), named("memo")
    rest = _naming_first(list(dict.fromkeys([*names, *descriptions, *memos])), texts)
    parties = [one for one in texts if _is_party(one) and one.sample]
    outs, ins = (
        [*(one for kind in (side, "counterparty") for one in _other_side_first(parties) if kind in one.kinds), *rest]
        for side in ("recipient", "payer")
    )
    notes = [one for one in texts if one in memos or (one in descriptions and not _is_constant(one))]
    return outs, ins if any("payer" in one.kinds for one in parties) else outs, notes


def _naming_first(named: list[Column], texts: Sequence[Column]) -> list[Column]:
    """A column that tells only the kind of each payment gives way to any that tells more."""
    others = sorted((one for one in texts if one not in named and one.sample), key=_wordiness, reverse=True)
    if not named:
        return ([one for one in others if not one.kinds & _NO_PAYEE and not _is_generic(one)] or others)[:1]
    has_varied = any("description" in one.kinds and not _is_constant(one) for one in named)
    telling = [one for one in named if not _is_generic(one) and not (has_varied and _is_constant(one))]
    is_weak = all(_is_constant(one) and len(one.sample) > 2 for one in telling)
    spare = [one for one in others if not one.kinds & (_NO_PAYEE | _PARTIES | _TEXTS) and _may_name_parties(one)]
    types = [one for one in others if "sign" in one.kinds]  # for a row that has no other text
    return list(dict.fromkeys([*(spare[:1] if is_weak else ()), *telling, *named, *types[:1]]))


def _is_party(column: Column) -> bool:
    kinds = column.kinds
    is_detail = "aside" in kinds or ("detail" in kinds and "naming" not in kinds)
    return bool(kinds & _PARTIES) and not is_detail and not _holds_numbers(column)


def _other_side_first(parties: Sequence[Column]) -> list[Column]:
    """Of two headers that each name both sides, the one that begins with the payer is the account holder's."""
    return sorted(
        parties,
        key=lambda one: "recipient" in one.kinds and "payer" in vocabulary.header_kinds(one.header.partition("/")[0]),
    )


def _account_holder(columns: Sequence[Column]) -> str | None:
    """Where rows name both sides, the one name that all of them have."""
    rows = [set(cells) - {""} for cells in zip(*(one.cells for one in columns), strict=True)]
    rows = [names for names in rows if len(names) > 1]
    counts = Counter(name for names in rows for name in names)
    everywhere = [name for name, count in counts.items() if 5 * count >= 4 * len(rows)]
    return everywhere[0] if len(everywhere) == 1 else None


def _without_fillers(column: Column) -> Column:
    fillers = {cell for cell in set(column.sample) if vocabulary.is_one("nothing", cell)}
    return _without(column, fillers) if fillers else column


def _without(column: Column, texts: set[str]) -> Column:
    return replace(column, cells=["" if cell in texts else cell for cell in column.cells])


def _is_constant(column: Column) -> bool:
    return len(column.sample) > 1 and len(set(column.sample)) == 1


def _is_generic(column: Column) -> bool:
    return 2 * sum(map(vocabulary.is_kind_of_payment, column.sample)) > len(column.sample)


def _may_name_parties(column: Column) -> bool:
    return not (_is_generic(column) or _is_constant(column) or _holds_numbers(column))


def _holds_numbers(column: Column) -> bool:
    """Some banks head the other party's account number just as others do its name."""
    return 2 * sum(letter.isdigit() for cell in column.sample for letter in cell) > sum(map(len, column.sample))


def _wordiness(column: Column) -> int:
    return sum(letter.isalpha() for cell in set(column.sample) for letter in cell)
