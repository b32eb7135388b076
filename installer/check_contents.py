"""Checks that a frozen program holds neither scikit-learn nor what only it needs.

python installer/check_contents.py FOLDER
"""

import re
import sys
from pathlib import Path

LEFT_OUT = {
    "scikit-learn": "sklearn",
    "joblib": "joblib",
    "cloudpickle": "cloudpickle",
    "narwhals": "narwhals",
}
"""Each distribution, with the package that it installs."""


def unwanted(folder: Path) -> list[str]:
    """Return the distributions of `LEFT_OUT` that the frozen program in this folder holds.

    Pure Python is packed inside the programs, so it is found by the notices, which have a title
    for every distribution of which a module was frozen.
    """
    notices = (folder / "THIRD-PARTY.txt").read_text(encoding="utf-8")
    titles = re.findall(r"^={78}\n(\S+).*\n={78}$", notices, re.MULTILINE)
    if "numpy" not in titles:
        sys.exit("THIRD-PARTY.txt does not list the frozen distributions.")
    names = {*titles, *(path.name for path in (folder / "_internal").iterdir())}
    return [name for name, package in LEFT_OUT.items() if names & {name, package}]


if __name__ == "__main__":
    if found := unwanted(Path(sys.argv[1])):
        sys.exit(f"The program must not hold {', '.join(found)}.")
