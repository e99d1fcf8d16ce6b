"""Reports, the forecast and the overview."""
