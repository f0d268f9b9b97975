"""The system's dialog for choosing files."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget


def file_dialog(owner: QWidget, title: str, folder: str, *, saves: bool = False) -> QFileDialog:
    """Show it with `open`, which needs no nested loop. It is deleted once it closes."""
    dialog = QFileDialog(owner, title, folder)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if saves:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    return dialog
