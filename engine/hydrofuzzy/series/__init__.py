"""Measured series, their units and time steps, and lagged samples built from them."""
