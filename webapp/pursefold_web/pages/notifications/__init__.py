"""Notifications, the choice of them, and webhooks."""
