"""Pursefold without its pages: the ledger, its operations, and the REST and MCP doors onto them."""

from importlib.metadata import version

__version__ = version("pursefold")
