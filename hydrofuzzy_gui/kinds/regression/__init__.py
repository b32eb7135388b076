"""The pages of a regression on an ordinary table."""
