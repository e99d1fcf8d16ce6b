"""Telling people and scripts what happened: notifications, Web Push and webhooks."""
