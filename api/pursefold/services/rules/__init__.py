"""Rules: storing and editing them, and running them over new and stored transactions."""
