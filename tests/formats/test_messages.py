"""What the readers say stays data until a door words it, also where it is stored on the way."""

import pytest
from sqlalchemy import update

from pursefold.bank_sync.views import list_bank_links
from pursefold.budget_import.report import list_imports
from pursefold.core.models import NoInput
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import Wording
from pursefold.store.tables.banks import BankAccount
from pursefold.store.tables.imports import Import
from tests.support.banks.owner import banking
from tests.support.moving import Moved
from tests.support.statements import read

MONARCH = "Date,Merchant,Category,Account,Amount\n2026-03-14,Savings,Transfer,Checking,-12.50\n"


class German(Wording):
    is_for_people = True

    def day(self, date):
        return f"{date:%d.%m.%Y}"

    def money(self, amount):
        return str(amount).replace(".", ",")


word = German().word


def store(home, model, **fields):
    with home.user.server.site.database.write() as connection:
        connection.execute(update(model).where(model.budget_id == home.id).values(fields))


def test_a_question_names_its_option_only_to_programs():
    with pytest.raises(InvalidInput) as raised:
        read("Date,Payee,Amount\n03/04/2026,Bakery,-1.50\n")
    assert "2026-04-03 or 2026-03-04" in raised.value.message
    assert "Set date_order" in raised.value.message
    assert word(raised.value.message).endswith("03.04.2026 or 04.03.2026, and no date in the file settles it.")


def test_a_stored_import_report_is_worded_for_its_reader(user):
    home = Moved(user, MONARCH.encode(), currency="USD")

    def example():
        (report,) = list_imports(user.caller, NoInput(), home.id).items
        return next(word(one.examples[0]) for one in report.remarks if one.kind == "transfer_one_sided")

    assert home.items("/import-reports") == [home.report]
    assert example() == '-12,50 on 14.03.2026 in "Checking"'
    store(home, Import, report=home.report)  # as 0.1.0 did
    assert example() == '-12.50 on 2026-03-14 in "Checking"'


def test_a_stored_sync_error_is_worded_for_its_reader(user, monkeypatch):
    with banking(user, "simplefin", monkeypatch) as owner:
        owner.bank.open().add("2026-03-19", "-8.005", "Bakery")
        owner.link_all()

        def error():
            (link,) = list_bank_links(user.caller, NoInput(), owner.home.id).items
            return word(link.accounts[0].problems[0].message)

        assert "a transaction of 19.03.2026 does not fit" in error()
        store(owner.home, BankAccount, message_data=None)  # as 0.1.0 did
        assert "a transaction of 2026-03-19 does not fit" in error()
