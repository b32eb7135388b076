"""Run → tables and figures, and one writer per format."""
