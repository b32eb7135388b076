from PySide6.QtGui import QAction

from hydrofuzzy.project.project import NamedStudy, Project


def test_a_study_is_duplicated_and_compared_from_the_menu(user, window, sediment_run):
    run = sediment_run
    window.document.open(Project("P", (), run.data, (NamedStudy("First", run.study, run),)))
    actions = {action.text().replace("&", ""): action for action in window.findChildren(QAction)}
    assert not actions["Compare studies…"].isEnabled()
    actions["Duplicate this study"].trigger()
    assert window.document.project.current.run is run
    actions["Compare studies…"].trigger()
    dialog = window.study_comparison
    first, copy = dialog.content.first_table.view.source.table.rows
    assert (copy[0].split(":")[0], copy[1:]) == ("First (copy)", first[1:])
    for code in dialog.tabs.codes:
        dialog.tabs.open(code)
        assert any(card.isVisible() for card in dialog.content.figures.values())
    dialog.boxes["First"].click()
    assert "at least two" in dialog.banner.text
    assert not dialog.tabs.codes
