"""Tools for rules and schedules."""
