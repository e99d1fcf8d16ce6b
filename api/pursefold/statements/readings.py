"""Reading the files of one account, each with what the others have settled. Nothing here writes."""

from pursefold.core.context import Context
from pursefold.formats.ambiguity import Ambiguous
from pursefold.formats.statements.model import OtherCurrency
from pursefold.statements.account_files import AccountFile
from pursefold.statements.mappings import RememberedChoices, layout_key, remembered
from pursefold.statements.placement import Destination
from pursefold.statements.requests import Reading


def set_aside(file: AccountFile) -> bool:
    """Whether it is empty, or has a fault that nothing its account remembers or holds could mend."""
    first, is_chosen = file.first_reading, file.choice.account or file.choice.new_account
    if isinstance(file.error, OtherCurrency):
        return not is_chosen
    if not all(map(set_aside, file.in_other_currencies)):
        return False
    if first is None or first.entries:
        return first is None
    if file.error is None:
        return True
    return not (is_chosen or (isinstance(file.error, Ambiguous) and file.error.option != "part"))


def read_for(context: Context, destination: Destination) -> dict[AccountFile, Reading]:
    """In the order in which they could be read. What one settles, such as the order of dates, holds for the others."""
    usual: dict[str, RememberedChoices] = {}
    readings: dict[AccountFile, Reading] = {}
    for is_last_round in (False, True):
        for file in [file for file in destination.files if file not in readings]:
            layout = layout_key(file.sent.open(context, destination.currency))
            known = usual.get(layout) or remembered(context, destination.id, file.sent.document)
            reading = file.sent.read(file.sent.blank(context, destination.id, known, destination.currency))
            if not reading.error:
                usual[layout] = known.after(reading.statement)
            if is_last_round or not reading.error:
                readings[file] = reading
    return readings
