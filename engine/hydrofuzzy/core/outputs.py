"""A folder of results, in which a command replaces and removes only what HydroFuzzy wrote.

A hidden list in the folder has the checksum of each such file, and the command that wrote it. A
file that no longer has its checksum was edited, and belongs to the user from then on.
"""

import contextlib
import hashlib
import itertools
import json
import os
import threading
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from types import TracebackType
from typing import Self

from hydrofuzzy.core.errors import Cancelled, Refusal
from hydrofuzzy.core.files import check_folder, checksum, is_same_file, write_bytes
from hydrofuzzy.core.unlisted_outputs import unlisted_outputs
from hydrofuzzy.core.wording import listed

LIST_NAME = ".hydrofuzzy-outputs.json"


class FileInTheWay(Refusal):
    """An output would replace an input, or a file that is the user's."""


@dataclass(frozen=True)
class _Output:
    command: str
    sha256: str
    coming: str = ""
    """The checksum of what is about to replace it, in case the command is killed just then."""


class OutputFolder:
    """Enter it as soon as the inputs are known, `reserve` before the long work, and then write:

        with OutputFolder(out, "run", inputs=[study, *data]) as folder:
            folder.reserve(["scores.csv"])
            ...
            with folder.writing("scores.csv") as path:
                write_csv(path, rows)

    On leaving, also by a refusal, the command's earlier outputs that were not written again are
    removed. Only if it was cancelled or found a file in the way, and had written nothing, does the
    folder stay as it was.
    """

    def __init__(
        self, path: Path, command: str, inputs: Iterable[Path] = (), agreed: Iterable[Path] = ()
    ) -> None:
        """`inputs` are never replaced or removed. The user has `agreed` to replace some files."""
        self.path = path
        self._command = command
        self._inputs = list(inputs)
        self._agreed = list(agreed)
        self._outputs: dict[str, _Output] = {}
        self._written: set[str] = set()
        self._listing = threading.Lock()

    def __enter__(self) -> Self:
        check_folder(self.path)
        self._outputs = _read_list(self.path)
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if isinstance(error, FileInTheWay | Cancelled | KeyboardInterrupt) and not self._written:
            return
        try:
            self._remove_earlier_outputs()
        except Refusal as refusal:
            if isinstance(error, Refusal):
                raise Refusal(f"{error} {refusal}") from error
            raise

    def reserve(self, names: Iterable[str]) -> None:
        """Refuses if any of these could not be written without losing a file."""
        remedy = "Choose another folder for the results, or move or rename that file."
        for name in names:
            path = self.path / name
            if not path.exists():
                continue
            if self._is_input(path):
                raise FileInTheWay(f"{path} is an input, and would be replaced. {remedy}")
            if path in self._agreed:
                continue
            own_name = self._listed_name(name)
            if own_name is None:
                raise FileInTheWay(
                    f"{path} would be replaced, and is not an earlier output. {remedy}"
                )
            if checksum(path) != self._outputs[own_name].sha256:
                raise FileInTheWay(
                    f"{path} was changed after HydroFuzzy wrote it, and would be replaced. {remedy}"
                )

    @contextlib.contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """The path at which to write an output. Several threads may each be writing one."""
        with self._listing:
            # Another command may have written here during the long work.
            self._outputs = _read_list(self.path)
            self.reserve([name])
            earlier_name = self._listed_name(name)
        yield self.path / name
        output = _Output(self._command, checksum(self.path / name))
        with self._listing:
            if earlier_name:
                self._outputs.pop(earlier_name, None)
            self._outputs[name] = output
            self._written.add(name)
            self._write_list(self._outputs)

    def write(self, name: str, content: bytes) -> None:
        with self.writing(name) as path:
            coming = hashlib.sha256(content).hexdigest()
            with self._listing:
                earlier = self._outputs.get(name, _Output(self._command, ""))
                self._write_list(self._outputs | {name: replace(earlier, coming=coming)})
            write_bytes(path, content)

    def _is_input(self, path: Path) -> bool:
        return any(is_same_file(path, each) for each in self._inputs)

    def _listed_name(self, name: str) -> str | None:
        """On Windows and macOS, a file may be listed in another letter case."""
        if name in self._outputs:
            return name
        for other in self._outputs:
            is_alike = other.casefold() == name.casefold()
            if is_alike and is_same_file(self.path / other, self.path / name):
                return other
        return None

    def _remove_earlier_outputs(self) -> None:
        self._outputs = _read_list(self.path)
        earlier = {name: out for name, out in self._outputs.items() if name not in self._written}
        paths = _unchanged(self.path, earlier, self._command)
        stuck = []
        for path in paths:
            if self._is_input(path):
                continue
            try:
                # A link stays, so that the next output goes where it leads.
                path.resolve().unlink()
            except OSError:
                stuck.append(path.name)
            else:
                del self._outputs[path.name]
        if paths:
            self._write_list(self._outputs)
        if stuck:
            raise Refusal(
                f"Earlier results in {self.path} could not be removed, and are out of date: "
                f"{listed(stuck, 6)}. Close them in any other program, and try again."
            )

    def _write_list(self, outputs: dict[str, _Output]) -> None:
        entries = {name: asdict(output) for name, output in outputs.items()}
        write_bytes(self.path / LIST_NAME, json.dumps(entries, indent=1).encode())


def earlier_outputs(folder: Path, command: str) -> list[Path]:
    """What this command wrote in the folder, and nobody has changed since."""
    return _unchanged(folder, _read_list(folder), command)


def unused_path(path: Path) -> Path:
    """This path or, if it is taken, one with -2, -3 and so on before its suffix."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not os.path.lexists(each))


def _unchanged(folder: Path, outputs: dict[str, _Output], command: str) -> list[Path]:
    return [
        folder / name
        for name, output in outputs.items()
        if output.command == command and checksum(folder / name) == output.sha256
    ]


def _read_list(folder: Path) -> dict[str, _Output]:
    """The outputs that are still in the folder. A list that is damaged vouches for none."""
    try:
        present = {path.name for path in folder.iterdir() if path.is_file()}
    except OSError:
        return {}
    outputs = {}
    with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):
        entries = json.loads((folder / LIST_NAME).read_bytes())
        outputs = {name: _Output(**entry) for name, entry in entries.items() if name in present}
    for name, output in outputs.items():
        if output.coming and checksum(folder / name) == output.coming:
            outputs[name] = _Output(output.command, output.coming)
    for name, command in unlisted_outputs(folder, present - outputs.keys()).items():
        outputs[name] = _Output(command, checksum(folder / name))
    return outputs
