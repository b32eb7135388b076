"""What is particular to each agency's and logger's export."""

import re
from collections.abc import Sequence

from hydrofuzzy.ingest.readers.formats.agencies import AGENCIES
from hydrofuzzy.ingest.readers.formats.entry import PLAIN, Format
from hydrofuzzy.ingest.readers.formats.loggers import LOGGERS
from hydrofuzzy.ingest.readers.formats.world import WORLD

FORMATS = (*AGENCIES, *LOGGERS, *WORLD)
_LETTER = re.compile(r"[^\W\d]")


def identify(lines: Sequence[str]) -> Format:
    """Return the first format whose signature these lines have, or else the plain table."""
    # A signature is in the header, or at the start of a line. The rest would only take time.
    starts = [line[: 10_000 if _LETTER.search(line) else 300] for line in lines[:20]]
    starts += filter(_LETTER.search, (line[:300] for line in lines[20:]))
    text = "\n".join(start.rstrip("\n") for start in starts if start.strip())
    return next((f for f in FORMATS if re.search(f.signature, text, re.I | re.M)), PLAIN)
