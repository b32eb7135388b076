"""The look of the window. It sets every colour and its font, whatever the system's theme."""

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from hydrofuzzy_resources import FOLDER

NAVY = "#14304a"
ACCENT = "#0072b2"
TINT = "#e6f1f9"
TEXT = "#1b2733"
MUTED = "#55626f"
BORDER = "#d9dfe5"
PAPER = "#f4f6f8"
LOGO = FOLDER / "icons" / "hydrofuzzy.svg"

_STYLE = f"""
QLabel[role="title"] {{ font-size: 20px; font-weight: 600; color: {NAVY}; }}
QLabel[role="brand"] {{ font-size: 30px; font-weight: 600; color: {NAVY}; }}
QLabel[role="heading"] {{ font-weight: 600; color: {NAVY}; }}
QLabel[role="muted"] {{ color: {MUTED}; }}
QLabel[role="note"] {{ color: {MUTED}; font-size: 12px; }}
QLabel[role="tag"] {{ color: #8a5a00; font-size: 11px; }}
QLabel[role="readout"] {{ background: {NAVY}; color: white; padding: 3px 7px; border-radius: 4px; }}
QFrame[role="card"] {{ background: white; border: 1px solid {BORDER}; border-radius: 6px; }}
QFrame[role="info"] {{ background: {TINT}; border-radius: 6px; }}
QFrame[role="warning"] {{ background: #fdf1d8; border-radius: 6px; }}
QFrame[role="error"] {{ background: #fbe4db; border-radius: 6px; }}

QPushButton {{
    background: white; border: 1px solid #bcc5ce; border-radius: 4px; padding: 5px 14px; }}
QPushButton:hover, QToolButton:hover {{ background: {TINT}; }}
QPushButton:focus, QToolButton:focus {{ border: 1px solid {ACCENT}; background: {TINT}; }}
QPushButton:disabled {{ color: #8d98a3; border-color: {BORDER}; }}
QPushButton[role="menu"] {{ padding-right: 24px; }}
QPushButton::menu-indicator {{ subcontrol-position: right center; right: 6px; }}
QPushButton[role="main"] {{
    background: {ACCENT}; border: 2px solid {ACCENT}; color: white; font-weight: 600; }}
QPushButton[role="main"]:hover {{ background: #005d92; }}
QPushButton[role="main"]:focus {{ border-color: {NAVY}; }}
QPushButton[role="main"]:disabled {{ background: #a9bccb; border-color: #a9bccb; }}
QPushButton[role="tile"] {{ border-color: {BORDER}; border-radius: 6px; padding: 0; }}
QPushButton[role="tile"]:hover, QPushButton[role="tile"]:focus {{ border-color: {ACCENT}; }}
QToolButton {{ border: 1px solid transparent; border-radius: 4px; padding: 2px; }}
QToolButton[role="legend"] {{ font-size: 12px; color: #8d98a3; padding: 0 2px; }}
QToolButton[role="legend"]:checked {{ color: {TEXT}; }}
QComboBox, QAbstractSpinBox, QLineEdit {{ min-height: 24px; }}
QCheckBox::indicator, QAbstractItemView::indicator {{
    width: 14px; height: 14px; border: 1px solid #8d98a3; border-radius: 3px; background: white; }}
QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {{
    background: {ACCENT}; border-color: {ACCENT};
    image: url("{(FOLDER / "icons" / "check.svg").as_posix()}"); }}
QCheckBox::indicator:focus {{ border-color: {NAVY}; }}
QCheckBox:focus {{ color: {ACCENT}; }}

QFrame[role="rail"] {{ background: {NAVY}; }}
QFrame[role="rail"] QLabel {{ color: #a9c3d9; padding: 12px 12px 8px 16px; }}
QFrame[role="rail"] QPushButton {{
    background: transparent; color: #e9f0f6; border: none; border-left: 3px solid transparent;
    border-radius: 0; padding: 12px 16px; text-align: left; }}
QFrame[role="rail"] QPushButton:hover {{ background: #1e4466; }}
QFrame[role="rail"] QPushButton:checked {{ background: {ACCENT}; color: white; }}
QFrame[role="rail"] QPushButton:focus {{ border-left-color: white; }}
QFrame[role="rail"] QPushButton:disabled {{ color: #67829a; }}

QTabBar::tab {{ padding: 7px 11px; color: {MUTED}; border-bottom: 2px solid transparent; }}
QTabBar::tab:hover {{ color: {NAVY}; }}
QTabBar::tab:selected {{ color: {ACCENT}; border-bottom-color: {ACCENT}; }}
QTabBar::tab:selected:focus {{ background: #cfe4f3; color: {NAVY}; }}
QTabBar[role="chapters"]::tab {{
    background: white; border: 1px solid {BORDER}; margin: 3px 0; padding: 4px 12px; }}
QTabBar[role="chapters"]::tab:selected {{ background: {NAVY}; border-color: {NAVY}; color: white; }}
QTabBar[role="chapters"]::tab:selected:focus {{ background: {ACCENT}; color: white; }}
QTableView, QListView[role="plain"] {{ border: none; background: white; }}
QGraphicsView, QScrollArea, QTextBrowser, QPlainTextEdit {{
    background: white; border: 1px solid white; border-radius: 3px; }}
QGraphicsView:focus, QScrollArea:focus, QTextBrowser:focus, QPlainTextEdit:focus {{
    border-color: {ACCENT}; }}
QScrollArea > QWidget > QWidget {{ background: white; }}
QTableView::item {{ padding: 0 5px; }}
QListView[role="plain"]::item {{ padding: 2px 4px; }}
QTableView::item:selected, QListView[role="plain"]::item:selected {{
    background: {TINT}; color: {TEXT}; }}
QTableView::item:focus {{ background: #cfe4f3; color: {TEXT}; }}
QHeaderView {{ background: white; }}
QHeaderView::section {{
    background: white; color: {MUTED}; border: none; border-bottom: 1px solid {BORDER};
    padding: 3px 8px; }}
QScrollBar {{ background: transparent; border: none; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{
    background: #bcc5ce; border-radius: 3px; margin: 2px; min-width: 6px; min-height: 6px; }}
QScrollBar::handle:vertical {{ min-height: 30px; }}
QScrollBar::handle:horizontal {{ min-width: 30px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QProgressBar {{ border: none; background: {BORDER}; border-radius: 4px; max-height: 8px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 4px; }}
QToolTip {{ background: white; color: {TEXT}; border: 1px solid #bcc5ce; padding: 3px; }}
"""


def apply(app: QApplication) -> None:
    app.setStyle("Fusion")
    app.styleHints().setColorScheme(Qt.ColorScheme.Light)
    for path in sorted((FOLDER / "fonts").glob("*.otf")):
        QFontDatabase.addApplicationFont(str(path))
    font = QFont("Inter")
    font.setPixelSize(13)
    app.setPalette(_palette())
    app.setStyleSheet(_STYLE)
    # After the style sheet, which brings back the desktop's own font for labels and buttons.
    app.setFont(font)
    app.setWindowIcon(QIcon(str(LOGO)))


def _palette() -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor("#fbfcfd"), QColor(PAPER))
    colours = {
        "white": (role.Base, role.HighlightedText, role.ToolTipBase),
        TEXT: (role.Text, role.WindowText, role.ButtonText, role.ToolTipText),
        ACCENT: (role.Highlight, role.Accent, role.Link),
        MUTED: (role.PlaceholderText,),
    }
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in colours[TEXT]:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor("#8d98a3"))
    return palette


def icon(name: str, colour: str = MUTED) -> QIcon:
    """A Material Design icon."""
    found: QIcon = qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled="#7f93a6")
    return found
