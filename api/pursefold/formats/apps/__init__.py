"""The exports of YNAB, Monarch, Mint and the expense tracker, each read into a `BudgetFile`."""
