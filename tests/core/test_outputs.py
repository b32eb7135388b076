"""A folder of results loses only what the same command wrote, and nobody has changed."""

import json
from pathlib import Path

import pytest

from hydrofuzzy.core import outputs
from hydrofuzzy.core.errors import Cancelled, Refusal
from hydrofuzzy.core.outputs import LIST_NAME, OutputFolder


def command(folder, *names, name="run", inputs=(), then=None):
    with OutputFolder(folder, name, inputs) as out:
        out.reserve(names)
        for each in names:
            out.write(each, f"{name} {each}".encode())
        if then:
            raise then


def visible(folder):
    return sorted(path.name for path in folder.glob("[!.]*") if path.exists())


def test_only_the_same_commands_unchanged_outputs_are_removed(tmp_path):
    command(tmp_path, "a", "edited", "input", "stale")
    command(tmp_path, "other", name="apply")
    (tmp_path / "edited").write_text("notes")
    (tmp_path / "own").write_text("notes")
    command(tmp_path, "a", inputs=[tmp_path / "input"])
    assert visible(tmp_path) == ["a", "edited", "input", "other", "own"]


@pytest.mark.parametrize(
    ("written", "error", "left"),
    [
        ([], Refusal(), []),
        ([], ZeroDivisionError(), []),
        ([], Cancelled(), ["a", "b"]),
        (["a"], Cancelled(), ["a"]),
    ],
)
def test_what_is_left_when_a_command_stops(tmp_path, written, error, left):
    command(tmp_path, "a", "b")
    with pytest.raises(type(error)):
        command(tmp_path, *written, then=error)
    assert visible(tmp_path) == left


def test_a_write_that_was_not_reserved_is_checked_too(tmp_path):
    (tmp_path / "a").write_text("mine")
    with (
        pytest.raises(Refusal, match="not an earlier output"),
        OutputFolder(tmp_path, "run") as out,
    ):
        out.write("a", b"new")
    assert (tmp_path / "a").read_text() == "mine"


def test_an_input_is_known_through_a_link(tmp_path, link):
    command(tmp_path / "out", "a")
    with pytest.raises(Refusal, match="is an input"):
        command(tmp_path / "out", "a", inputs=[link(tmp_path / "data", tmp_path / "out" / "a")])


def test_a_linked_output_stays_a_link_and_never_stays_stale(tmp_path, link):
    (out := tmp_path / "out").mkdir()
    published = tmp_path / "published"
    link(out / "a", published)
    command(out, "a")
    command(out)
    assert not published.exists()
    command(out, "a")
    assert published.read_text() == "run a"
    published.write_text("mine")
    with pytest.raises(Refusal, match="was changed"):
        command(out, "a")


def test_an_output_is_known_in_another_letter_case(tmp_path, link):
    command(tmp_path, "A")
    if not (tmp_path / "a").exists():
        # The link stands in for a drive that ignores case.
        link(tmp_path / "a", tmp_path / "A")
    command(tmp_path, "a")
    assert (tmp_path / "a").read_text() == "run a"


@pytest.mark.parametrize("content", ["", "[]", '{"a": 1}', '{"a": {"command": "run"}}'])
def test_a_damaged_list_vouches_for_nothing(tmp_path, content):
    command(tmp_path, "a")
    (tmp_path / LIST_NAME).write_text(content)
    with pytest.raises(Refusal, match="not an earlier output"):
        command(tmp_path, "a")


def test_a_list_cannot_name_a_file_elsewhere(tmp_path):
    command(tmp_path, "a")
    entry = json.loads((tmp_path / LIST_NAME).read_text())["a"]
    (out := tmp_path / "out").mkdir()
    (out / LIST_NAME).write_text(json.dumps({"../a": entry, str(tmp_path / "a"): entry}))
    command(out)
    assert (tmp_path / "a").exists()


def test_an_output_that_cannot_be_removed_is_named(tmp_path, monkeypatch):
    def locked(path):
        raise PermissionError

    command(tmp_path, "totals.csv")
    monkeypatch.setattr(Path, "unlink", locked)
    with pytest.raises(Refusal, match=r"No data\. .* out of date: totals\.csv"):
        command(tmp_path, then=Refusal("No data."))


def test_an_unused_path_passes_over_a_link_that_leads_nowhere(tmp_path, link):
    link(tmp_path / "v.txt", tmp_path / "gone")
    (tmp_path / "v-2.txt").touch()
    assert outputs.unused_path(tmp_path / "v.txt") == tmp_path / "v-3.txt"


def test_a_long_command_keeps_what_another_listed_meanwhile(tmp_path):
    with OutputFolder(tmp_path, "run") as out:
        command(tmp_path, "forecast", name="apply")
        out.write("scores", b"")
    command(tmp_path, name="apply")
    assert visible(tmp_path) == ["scores"]


def test_outputs_that_are_written_side_by_side_are_all_known_next_time(tmp_path):
    command(tmp_path, "a.csv", "b.csv")
    with OutputFolder(tmp_path, "run") as out, out.writing("a.csv") as slow:
        slow.write_text("new")
        out.write("b.csv", b"new")
        out.write("c.csv", b"new")
    assert visible(tmp_path) == ["a.csv", "b.csv", "c.csv"]
    command(tmp_path, "d.csv")
    assert visible(tmp_path) == ["d.csv"]
