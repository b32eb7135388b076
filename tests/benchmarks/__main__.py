"""Runs the benchmark that is named on the command line."""

import runpy
import sys
from pathlib import Path

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))
if len(sys.argv) < 2 or sys.argv[1] not in NAMES:
    sys.exit(f"Name a benchmark: {', '.join(NAMES)}")
runpy.run_path(str(Path(__file__).with_name(f"{sys.argv.pop(1)}.py")), run_name="__main__")
