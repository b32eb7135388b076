"""Regression on ordinary tables, whose rows are cases and need no dates."""
