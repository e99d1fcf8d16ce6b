import pytest


@pytest.fixture
def attach(home):
    """Gives the reply. By default the file is a small PDF that differs with its name."""

    def attach(transaction, name="receipt.pdf", content=None, by=home, **query):
        files = {"file": (name, content or b"%PDF-1.4\n" + name.encode() + b"\n%%EOF")}
        return by.request("POST", f"/transactions/{transaction['id']}/attachments", files=files, params=query)

    return attach


@pytest.fixture
def attached(home):
    """The names of an account's attachments, for each of its transactions, newest first."""

    def attached(account="Checking"):
        lists = (home.items(f"/transactions/{one['id']}/attachments") for one in home.rows(account=account))
        return [[one["name"] for one in its] for its in lists]

    return attached
