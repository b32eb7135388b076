"""File → Series."""
