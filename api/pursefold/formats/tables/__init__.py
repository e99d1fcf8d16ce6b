"""Tables in files: their rows, and the dates and amounts in their columns."""
