"""Schedules, and the bills that they stand for."""
