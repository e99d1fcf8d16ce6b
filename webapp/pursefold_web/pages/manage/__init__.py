"""The pages that keep a budget in order: accounts, categories, tags, payees, rules and schedules."""
