"""The model list of the Train page."""

from PySide6.QtCore import Qt

from helpers import quick_study, river
from hydrofuzzy.project.project import NamedStudy, Project
from hydrofuzzy.study.variants import Variant
from hydrofuzzy_gui.page import PageName


def test_a_model_is_duplicated_compared_chosen_renamed_and_deleted(window, user, qtbot):
    data = tuple(river())
    named = NamedStudy("Study", quick_study(data, models=("denfis",)))
    window.document.open(Project("River", (), data, (named,)))
    window.go_to(PageName.TRAIN)
    page = window.train
    user.press_main()
    before = [result.estimator for result in page.project.current.run.results]
    user.click(page.show_all_button)
    assert len(page.table.keys) == len(before)

    user.click(page.duplicate_button)
    assert page.selected.trained is None
    page.editor.form.editors["dthr"].setValue(0.4)
    user.click(page.editor.train_button)
    assert page.selected.trained.estimator.settings["dthr"] == 0.4
    assert page.study.tuned_after_test == ("variant 1",)
    tabs = page.panel.tabs
    assert tabs.isVisible()
    assert tabs.viewport().rect().contains(tabs.visualItemRect(tabs.item(tabs.count() - 1)))

    for key in (page.table.keys[0], page.table.key):
        page.table.setCurrentIndex(page.table.source.index(page.table.keys.index(key), 0))
        qtbot.keyClick(page.table, Qt.Key.Key_Space)
    user.click(page.compare_button)
    assert page.panel.title.text() == "Comparison of 2 models"

    user.click(page.answer_button)
    user.type(page.editor.name, "coarse")
    assert page.project.is_trained
    assert page.project.current.run.study.answer_model == "coarse"

    user.click(page.delete_button)
    assert page.project.is_trained
    assert page.study.answer_model is None
    assert [result.estimator for result in page.project.current.run.results] == before

    window.document.undo()
    assert page.project.is_trained
    assert page.study.answer_model == "coarse"


def test_models_of_two_leads_are_compared_and_a_long_name_hides_no_score(window, user):
    data = tuple(river())
    variants = {"a name that is too long to fit": Variant("mars", scenario="S5")}
    study = quick_study(data, models=(), variants=variants, leads=(1, 2))
    window.document.open(Project("River", (), data, (NamedStudy("Study", study),)))
    window.go_to(PageName.TRAIN)
    page = window.train
    user.press_main()
    assert not page.table.horizontalScrollBar().maximum()
    page.table.ticked = [key for key in page.table.keys if key.model in variants]
    page.refresh()
    user.click(page.compare_button)
    rows = page.panel.views["scores"].first_table.view.source.table.rows
    assert [row[0][-6:] for row in rows] == ["lead 1", "lead 2"]
