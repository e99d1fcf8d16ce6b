"""Who may do what."""

from enum import StrEnum


class Access(StrEnum):
    READ = "read"
    CATEGORIZE = "categorize"
    PROPOSE = "propose"
    GUARDED = "guarded"
    WRITE = "write"

    def covers(self, needed: "Access") -> bool:
        """The levels are no ladder: categorize and propose do not include each other."""
        if self is Access.GUARDED:
            return needed is not Access.WRITE
        return needed in (Access.READ, self) or self is Access.WRITE


class Role(StrEnum):
    OWNER = "owner"
    EDITOR = "editor"
    VIEWER = "viewer"

    def passes_on(self, granted: Access) -> Access:
        return Access.READ if self is Role.VIEWER else granted


class Toolset(StrEnum):
    FULL = "full"
    CHAT = "chat"
    SIMPLE = "simple"
