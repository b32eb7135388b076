"""Builds the installers into `dist`. docs/installing.md says what this needs.

python installer/start.py build windows    on Windows, or on Debian with Wine
python installer/start.py build linux
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path, PureWindowsPath

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from hydrofuzzy import __version__
from hydrofuzzy_resources import FOLDER

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
LOGO = FOLDER / "icons" / "hydrofuzzy.svg"
DIST = ROOT / "dist"
NAME = f"HydroFuzzy-{__version__}"


def main(arguments: list[str]) -> None:
    builders = {"windows": build_windows, "linux": build_linux}
    if len(arguments) != 1 or arguments[0] not in builders:
        sys.exit(__doc__)
    work = ROOT / "build" / arguments[0]
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    DIST.mkdir(exist_ok=True)
    for path in builders[arguments[0]](work):
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        path.with_name(f"{path.name}.sha256").write_bytes(f"{digest}  {path.name}\n".encode())
        print(f"{path}: {path.stat().st_size / 1e6:.0f} MB")


def build_linux(work: Path) -> list[Path]:
    folder = freeze(work, native_python(work))
    for path in (LOGO, HERE / "hydrofuzzy.desktop", HERE / "add-to-menu.sh"):
        shutil.copy(path, folder)
    stem = DIST / f"{NAME}-linux-{platform.machine()}"
    return [Path(shutil.make_archive(str(stem), "gztar", work, folder.name))]


def build_windows(work: Path) -> list[Path]:
    tools = [] if os.name == "nt" else ["wine", "xvfb-run", "micromamba"]
    if missing := [tool for tool in ("makensis", *tools) if not shutil.which(tool)]:
        sys.exit(f"This needs {', '.join(missing)}. See docs/installing.md.")
    reader = QImageReader(str(LOGO))
    reader.setScaledSize(QSize(256, 256))
    reader.read().save(str(work / "hydrofuzzy.png"))
    Image.open(work / "hydrofuzzy.png").save(work / "hydrofuzzy.ico")
    folder = freeze(work, native_python(work) if os.name == "nt" else wine_python(work))
    paths = sorted(folder.rglob("*"), reverse=True)
    setup = DIST / f"{NAME}-setup.exe"
    lines = (
        f"{'RMDir' if path.is_dir() else 'Delete'} "
        f'"$INSTDIR\\{PureWindowsPath(path.relative_to(folder))}"\n'
        for path in paths
    )
    (work / "remove.nsh").write_text("".join(lines), encoding="utf-8-sig")
    size = sum(path.stat().st_size for path in paths) // 1024
    values = {
        "VERSION": __version__,
        "SIZE": size,
        "FILES": folder / "*",
        "ICON": work / "hydrofuzzy.ico",
        "REMOVALS": work / "remove.nsh",
        "OUT": setup,
    }
    run("makensis", "-V2", *(f"-D{k}={v}" for k, v in values.items()), HERE / "setup.nsi")
    portable = shutil.make_archive(str(DIST / f"{NAME}-portable"), "zip", work, folder.name)
    return [setup, Path(portable)]


def native_python(work: Path) -> list[str | Path]:
    run(sys.executable, "-m", "venv", work / "python")
    python = work / "python" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    run(python, "-m", "pip", "install", "--quiet", *packages(work))
    return [python]


def wine_python(work: Path) -> list[str | Path]:
    home = work / "python"
    version = f"python={sysconfig.get_python_version()}"
    run("micromamba", "create", "-qyp", home, "--platform=win-64", "-c", "conda-forge", version)
    shutil.rmtree(home / "lib", ignore_errors=True)
    target = "--platform=win_amd64", "--only-binary=:all:", f"--target={home}/Lib/site-packages"
    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", *target, *packages(work))
    os.environ |= {"WINEPREFIX": str(work / "wine"), "WINEPATH": f"Z:{home}/Library/bin"}
    wine: list[str | Path] = ["xvfb-run", "-a", HERE / "wine.sh"]
    run(*wine, "--new", home / "ucrtbase.dll")
    return [*wine, home / "python.exe"]


def packages(work: Path) -> list[str | Path]:
    """What pip installs to be frozen: our wheel and PyInstaller, at the pinned versions.

    The pins are only constraints, so no optional extra, such as scikit-learn, is installed.
    """
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", work, ROOT)
    own = {line.split("==")[0] for line in (HERE / "freeze.txt").read_text().splitlines()}
    pins = (HERE / "requirements.txt").read_text().splitlines(keepends=True)
    (work / "pins.txt").write_text("".join(pin for pin in pins if pin.split("==")[0] not in own))
    return [*work.glob("*.whl"), "-r", HERE / "freeze.txt", "-c", work / "pins.txt"]


def freeze(work: Path, python: list[str | Path]) -> Path:
    """Paths are relative, so that they mean the same under Wine."""
    here = work.relative_to(ROOT)
    folders = f"--distpath={here}", f"--workpath={here / 'temp'}"
    run(*python, "-P", "-m", "PyInstaller", "-y", *folders, "installer/hydrofuzzy.spec")
    folder = work / "HydroFuzzy"
    shutil.copy(ROOT / "LICENSE", folder / "LICENSE.txt")
    shutil.copy(folder / "_internal" / "hydrofuzzy_resources" / "THIRD-PARTY.txt", folder)
    return folder


def run(*command: str | Path) -> None:
    if subprocess.call(command, cwd=ROOT):
        sys.exit(f"The build stopped, because this failed:\n  {' '.join(map(str, command))}")


if __name__ == "__main__":
    main(sys.argv[1:])
