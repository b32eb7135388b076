"""Fuzzy numbers, and the fuzzy linear regressions."""
