from pursefold.bank_sync.vault import seal
from pursefold.core import clock
from pursefold.domain.ids import new_id
from pursefold.store.sql import insert_row
from pursefold.store.tables.banks import BankAccount, BankLink

HINTS = {}


def add_link(home):
    """A link that feeds no account and whose credentials do not open, so that no page can call out with it."""
    site, keys = home.server.site, {"budget_id": home.id, "id": new_id(BankLink.id_prefix)}
    link = BankLink(**keys, provider="simplefin", sealed_credentials=seal(site, "", {}), created_at=clock.now())
    account = BankAccount(budget_id=home.id, id=new_id("bk"), link_id=link.id, remote_key="1", name="Everyday")
    with site.database.write() as connection:
        insert_row(connection, link)
        insert_row(connection, account)
    return link.id
