"""Rules and schedules."""
