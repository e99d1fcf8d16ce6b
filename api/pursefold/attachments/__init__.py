"""Pictures and PDFs of receipts, kept with their transactions."""
