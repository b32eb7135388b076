"""The dialog in which a trained model is exported."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QLayout, QRadioButton, QWidget

from hydrofuzzy.core.errors import Refusal
from hydrofuzzy.workflows.model_export import ModelExport
from hydrofuzzy_gui import dialogs
from hydrofuzzy_gui.widgets.banner import Banner
from hydrofuzzy_gui.widgets.basics import button, column, label, row
from hydrofuzzy_gui.widgets.waiting import wait_for

_WIDTH = 560
_INDENT = 24


class ExportModelDialog(QDialog):
    """A choice among the formats, of which those that cannot hold the model say why.

    Attributes
    ----------
    saved : str
        Once it is accepted, the sentence that says what was written.
    cautions : list of str
        What the user should know about that file.
    """

    def __init__(self, parent: QWidget, export: ModelExport) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export model")
        self._export = export
        self.saved = ""
        self.cautions: list[str] = []
        self.offers = wait_for(parent, "Checking the formats", export.offers)
        self.options = [QRadioButton(f"{o.format.label} ({o.format.suffix})") for o in self.offers]
        self.banner = Banner()
        heading = label(export.label, "heading", wrap=True)
        heading.setFixedWidth(_WIDTH)
        layout = column(heading, self.banner, spacing=10)
        can_export = not all(offer.problem for offer in self.offers)
        for offer, option in zip(self.offers, self.options, strict=True):
            is_explained = offer.problem and can_export
            text = f"Not available. {offer.problem}" if is_explained else offer.format.summary
            note = label(text, "note", wrap=True)
            note.setContentsMargins(_INDENT, 0, 0, 0)
            option.setEnabled(not offer.problem)
            option.setAccessibleDescription(text)
            layout.addLayout(column(option, note, spacing=2))
        if can_export:
            self.options[0].setChecked(True)
        else:
            self.banner.show_message(self.offers[0].problem, "warning")
        self.save_button = button("Save…", self._choose_file, "main")
        self.save_button.setEnabled(can_export)
        self.save_button.setDefault(True)
        layout.addLayout(row(None, button("Cancel", self.reject), self.save_button))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

    def _choose_file(self) -> None:
        checked = [option.isChecked() for option in self.options].index(True)
        chosen = self.offers[checked].format
        kinds = {chosen.suffix: chosen.label}
        if path := dialogs.file_to_save(self, "Export model", self._export.stem, kinds):
            self.save(path)

    def save(self, path: Path) -> None:
        """Write the file, which the user has agreed to replace, and close. A refusal is shown."""
        export = self._export
        try:
            self.cautions = wait_for(self, "Exporting", lambda: export.write(path, overwrite=True))
        except Refusal as refusal:
            self.banner.show_message(str(refusal), "error")
        else:
            self.saved = export.done(path)
            self.accept()
