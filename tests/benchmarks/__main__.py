"""Runs the benchmark that is named on the command line."""

import importlib
import sys
from pathlib import Path

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))
if len(sys.argv) < 2 or sys.argv[1] not in NAMES:
    sys.exit(f"Name a benchmark: {', '.join(NAMES)}")
importlib.import_module(f"{__package__}.{sys.argv.pop(1)}").main()
