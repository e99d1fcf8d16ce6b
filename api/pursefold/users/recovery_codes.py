"""Codes on paper, each of which stands in once for a lost passkey or authenticator app."""

import base64
import re
import secrets
import textwrap

from sqlalchemy import Connection, delete
from sqlmodel import col

from pursefold.store.sql import insert_row
from pursefold.store.tables.factors import RecoveryCode
from pursefold.users.secrets import hash_of

RECOVERY_CODES = 10
_RANDOM_BYTES = 15  # 120 bits need no slow hash.
_LOOK_ALIKES = str.maketrans("018", "olb")  # Base32 has none of these digits.


def replace_recovery_codes(connection: Connection, user_id: str) -> list[str]:
    """Returns the codes, which cannot be shown again."""
    codes = [base64.b32encode(secrets.token_bytes(_RANDOM_BYTES)).decode().lower() for _ in range(RECOVERY_CODES)]
    delete_recovery_codes(connection, user_id)
    for code in codes:
        insert_row(connection, RecoveryCode(user_id=user_id, secret_hash=hash_of(code)))
    return ["-".join(textwrap.wrap(code, 4)) for code in codes]


def delete_recovery_codes(connection: Connection, user_id: str) -> None:
    connection.execute(delete(RecoveryCode).where(col(RecoveryCode.user_id) == user_id))


def use_recovery_code(connection: Connection, user_id: str, typed: str) -> bool:
    code = re.sub(r"[\s-]", "", typed).lower().translate(_LOOK_ALIKES)
    this_one = (col(RecoveryCode.user_id) == user_id, col(RecoveryCode.secret_hash) == hash_of(code))
    return bool(connection.execute(delete(RecoveryCode).where(*this_one)).rowcount)
