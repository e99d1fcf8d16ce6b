"""Requests that several packages share."""

from pursefold.core.models import AccountRef, Request


class OneAccount(Request):
    account: AccountRef
