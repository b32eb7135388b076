"""Files that ship with HydroFuzzy: examples, fonts and icons."""

from pathlib import Path

FOLDER = Path(__file__).parent
