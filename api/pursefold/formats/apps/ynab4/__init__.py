"""YNAB 4, the desktop app. A budget is a folder in which each device keeps a full copy and its latest changes."""
