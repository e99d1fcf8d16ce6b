"""Pictures and PDFs that belong to transactions."""

from typing import ClassVar

from sqlalchemy import BigInteger, Index, LargeBinary
from sqlmodel import Field, SQLModel

from pursefold.store.tables.base import Key, LedgerRow, in_budget, refers


class Attachment(LedgerRow, table=True):
    __tablename__ = "attachments"
    __table_args__ = in_budget(refers("transaction_id", "transactions"), Index(None, "budget_id", "transaction_id"))
    id_prefix: ClassVar[str] = "at"

    transaction_id: str = Field(sa_type=Key)
    position: int = Field(sa_type=BigInteger)
    file_name: str
    media_type: str
    size: int
    checksum: str = Field(sa_type=Key)  # of its `StoredFile`
    # It came from the other half of a match, and goes back there if the two are unmatched.
    from_match: bool = False


class StoredFile(SQLModel, table=True):
    """It is outside the log. It never changes, and stays for as long as an attachment or an undo may need it."""

    __tablename__ = "stored_files"

    budget_id: str = Field(primary_key=True, foreign_key="budgets.id", sa_type=Key)
    checksum: str = Field(primary_key=True, sa_type=Key)  # SHA-256, in hexadecimal
    size: int
    content: bytes = Field(sa_type=LargeBinary)  # Last, so that SQLite finds the others without reading it.
