"""Looking ahead: targets and their funding, forecasts, what cards are covered, and overviews."""
