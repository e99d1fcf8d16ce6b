"""Keeping a budget in order: reviewing, finding what repeats, tidying up, and exporting a register."""
