"""Budgets from other apps' exports."""
