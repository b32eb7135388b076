"""The commands `imports` and `withdraw`, on a saved project."""

from pathlib import Path

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.presentation.writers.delimited import delimited
from hydrofuzzy.project.file import SUFFIX, open_project, save_project
from hydrofuzzy.project.importing import without_import
from hydrofuzzy.workflows.history import import_table, withdrawal_text
from hydrofuzzy.workflows.summary import CommandSummary


def list_imports(path: Path) -> CommandSummary:
    """Return a project's import history as lines of CSV."""
    table = import_table(open_project(path))
    header = [column.label.lower() for column in table.columns]
    return CommandSummary(delimited([header, *table.rows]).splitlines(), [])


def withdraw_import(path: Path, name: str, out: Path) -> CommandSummary:
    """Save a project without one of its imports, under a name that no file has."""
    if out.suffix.lower() != SUFFIX or out.exists():
        raise Refusal(f"--out must name a new file that ends in {SUFFIX}, and {out} does not.")
    before = open_project(path)
    after = without_import(before, name)
    if not after.series:
        raise Refusal(f"Without {name}, the project would have no data.")
    save_project(after, out)
    lines = withdrawal_text(name, before, after), f"The project is saved as {out}."
    return CommandSummary(list(lines), [])
