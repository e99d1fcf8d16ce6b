"""Making a budget from another app's export."""
