"""Pictures and PDFs of receipts: making them fit to keep, and reading them."""
