"""The HydroFuzzy engine: file → Series → Study → Run → tables and figures."""

__version__ = "0.2.0"
