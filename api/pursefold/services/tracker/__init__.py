"""The ledger as a simple expense tracker, whose category is our group and whose subcategory is our category.

An expense is an on-budget line in a spending category, and a credit one in an income category. A line that has no
category is the one or the other by its sign. So credits less expenses is what the on-budget accounts hold.
"""
