"""Secrets and passwords. Only their hashes are stored, so a copy of the database signs nobody in."""

import hashlib
import secrets
import threading
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

hasher = PasswordHasher()
# Each hash takes 64 MB, and a stranger can ask for dozens at once.
_hashing = threading.Semaphore(2)


def new_secret(prefix: str = "") -> str:
    return prefix + secrets.token_urlsafe(32)


def hash_of(secret: str) -> str:
    """256 random bits need no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


def hash_password(password: str) -> str:
    with _hashing:
        return hasher.hash(password)


def is_password(password_hash: str | None, password: str) -> bool:
    """It takes as long when there is no hash."""
    checked = password_hash or _hash_of_no_password()
    try:
        with _hashing:
            return hasher.verify(checked, password)
    except VerificationError:
        return False


@cache
def _hash_of_no_password() -> str:
    return hash_password(new_secret())
