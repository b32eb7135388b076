"""Putting a fitted model to work: new data, forecasts, filled records, totals, other stations."""
