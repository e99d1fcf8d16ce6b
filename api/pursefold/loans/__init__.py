"""Loans and other debts: their terms, their payments, and plans to pay them off."""
