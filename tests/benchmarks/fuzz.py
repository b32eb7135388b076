"""Coverage-guided fuzzing of the readers, which may raise nothing but a Refusal and never hang.

python installer/start.py benchmark fuzz [MINUTES]

It needs Linux, and `pip install atheris` in `.venv`. It starts from the small files of
tests/fixtures/cases, and keeps its corpus and each failing input in build/fuzz. Workbooks and
NetCDF are left out, because other libraries parse them.
"""

import hashlib
import subprocess
import sys
import traceback
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "build" / "fuzz"
MAX_BYTES = 4000
HANG_SECONDS = 25


def fuzz(seconds):
    import atheris

    with atheris.instrument_imports(include=["hydrofuzzy"]):
        from hydrofuzzy.core.errors import Refusal
        from hydrofuzzy.ingest.readers.forecasts import read_forecasts
        from hydrofuzzy.ingest.readers.options import Ambiguous, ReadOptions
        from hydrofuzzy.ingest.readers.ordinary_table import read_ordinary_table
        from hydrofuzzy.ingest.readers.table import read_table

    path = FOLDER / "input.csv"

    def read(content):
        """A question about the file gets an answer, so that the code behind it is reached."""
        path.write_bytes(content)
        with suppress(Refusal):
            read_ordinary_table(path)
        with suppress(Refusal):
            try:
                (read_forecasts if b"issue" in content[:200].lower() else read_table)(path)
            except Ambiguous as question:
                if choices := list(question.choices):
                    answer = choices[len(content) % len(choices)]
                    read_table(path, question.answered(ReadOptions(), answer))

    def read_and_record(content):
        try:
            read(content)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = [(f.filename, f.lineno) for f in frames if "hydrofuzzy" in f.filename][-1:]
            name = hashlib.sha256(repr((type(error), place)).encode()).hexdigest()[:8]
            if not (failure := FOLDER / "failures" / f"{name}.csv").exists():
                failure.write_bytes(content)
                failure.with_suffix(".txt").write_text(traceback.format_exc(), encoding="utf-8")

    options = [
        f"-max_total_time={seconds}",
        f"-max_len={MAX_BYTES}",
        f"-timeout={HANG_SECONDS}",
        f"-artifact_prefix={FOLDER / 'failures'}/",
        "-verbosity=0",
        "-print_final_stats=1",
    ]
    atheris.Setup([sys.argv[0], *options, str(FOLDER / "corpus")], read_and_record)
    atheris.Fuzz()


def main():
    minutes = float(sys.argv[1]) if sys.argv[1:] else 30
    for name in ("corpus", "failures"):
        (FOLDER / name).mkdir(parents=True, exist_ok=True)
    for earlier in (FOLDER / "failures").iterdir():
        earlier.replace(FOLDER / "corpus" / earlier.name)
    for case in (ROOT / "tests" / "fixtures" / "cases").iterdir():
        if case.suffix not in (".md", ".toml", ".xlsx"):
            (FOLDER / "corpus" / case.name).write_bytes(case.read_bytes()[:MAX_BYTES])
    (FOLDER / "corpus" / "issued.csv").write_text(
        "issued,time,rain_mm\n2024-03-01,2024-03-02,5\n2024-03-01,2024-03-03,0.5\n"
    )
    # libFuzzer ends its process without returning.
    code = subprocess.call([sys.executable, __file__, str(round(60 * minutes))])
    failures = sorted(path.name for path in (FOLDER / "failures").iterdir())
    if code or failures:
        sys.exit(f"It failed. {FOLDER / 'failures'} has: {', '.join(failures)}")
    print(f"In {minutes:g} minutes the readers raised nothing but refusals, and never hung.")


if __name__ == "__main__":
    fuzz(int(sys.argv[1]))
