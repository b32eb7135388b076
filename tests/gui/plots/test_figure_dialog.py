from PIL import Image
from PySide6.QtCore import Qt

from hydrofuzzy.project.project import NamedStudy, Project
from hydrofuzzy.workflows.report import Report
from hydrofuzzy.workflows.report_items import edited_chapter, entries_of
from hydrofuzzy_gui.page import PageName


def test_a_figure_is_edited_saved_and_added_to_the_report(window, user, sediment_run, tmp_path):
    run = sediment_run
    window.document.open(Project("P", (), run.data, (NamedStudy("S", run.study, run),)))
    window.go_to(PageName.RESULTS)
    card = window.results.show_tab("overview").figures[0, 0]
    dialog = card.export()
    assert dialog.figure.edits.x_limits == (None, None)
    user.type(dialog.numbers["width_mm"], "85")
    user.type(dialog.texts["title"], "$ and $")
    assert window.document.project.current.edits.figures == ()
    user.type(dialog.numbers["dpi"], "5")
    user.click(dialog.ok_button, wait=False)
    assert "resolution must be from" in dialog.banner.text
    user.type(dialog.numbers["dpi"], "100")
    user.click(dialog.save_button, tmp_path / "figure")
    assert Image.open(tmp_path / "figure.png").width == 335
    user.qtbot.waitUntil(lambda: "335 ×" in dialog.size_note.text(), timeout=60_000)
    assert dialog.banner.text.startswith("Saved"), "A late preview must not wipe the message."
    dialog.reject()
    user.qtbot.mouseClick(card.report_button, Qt.MouseButton.LeftButton)
    project = window.document.project
    assert project.is_trained
    added = next(chapter for chapter in Report(project).chapters if chapter.code == "added")
    assert [figure.edits.title for figure in edited_chapter(project, added).items()] == ["$ and $"]
    assert [entry.text_in(project) for entry in entries_of(added)] == ["Figure: $ and $"]
    window.document.undo()
    assert not card.report_button.isChecked()
