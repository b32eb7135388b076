"""Reading and writing whole files, with failures put in the user's terms."""

import contextlib
import os
import uuid
from pathlib import Path

from hydrofuzzy.errors import Refusal


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise Refusal(f"{path.name} is larger than the limit of {limit // 10**6:,} MB.")
        return path.read_bytes()
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error


def write_bytes(path: Path, content: bytes) -> None:
    """Write beside `path` and then replace it, so that a failure leaves the earlier file whole."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        remedy = " If it is open in another program, close it there and try again."
        raise Refusal(
            f"Cannot write {path}: {error.strerror}."
            + (remedy if isinstance(error, PermissionError) else "")
        ) from error


def check_folder(path: Path) -> None:
    """Refuse a folder that could not be written to, before the work that would fill it."""
    existing = next(folder for folder in (path, *path.absolute().parents) if folder.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise Refusal(f"Cannot write to {path}: {existing} is not a folder that can be written to.")
