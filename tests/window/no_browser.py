"""The scripted backend behind the real window, for tests of what does not depend on a browser."""

import functools
import itertools

import pytest
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage

from horizon.backends import events
from tests.support.scripted import Control, ScriptedEngine, ScriptedTab, _ScriptedContext

without_a_browser = pytest.mark.usefixtures("scripted_site")


@functools.cache
def _white_picture():
    image, file = QImage(64, 40, QImage.Format.Format_RGB32), QBuffer()
    image.fill("white")
    image.save(file, "JPEG")
    return bytes(file.data())


class ScriptedSite(ScriptedEngine):
    """An engine, and the pages that its tabs can load."""

    origin = "http://127.0.0.1:8000"
    _numbers = itertools.count(1)

    def __init__(self):
        super().__init__()
        self.pages = {}

    def page(self, title, *buttons):
        """Returns its address. A click on one of its buttons adds a line of text."""
        self.pages[url := f"{self.origin}/scripted/{next(self._numbers)}/"] = title, buttons
        return url

    async def open_context(self, configured, profile, proxy_port):
        return _Context(self.pages)


class _Context(_ScriptedContext):
    def __init__(self, pages):
        super().__init__()
        self._pages = pages

    async def open_tab(self, viewport):
        return _Tab(self._pages, viewport)


class _Tab(ScriptedTab):
    def __init__(self, pages, viewport):
        super().__init__()
        self.viewport = viewport
        self.dialog_answers = []
        self._pages, self._title = pages, ""

    def load(self, url):
        self._title, buttons = self._pages.get(url[: url.partition("#")[0].rfind("/") + 1], ("", ()))
        super().load(url)
        self.controls += [Control("button", name, lambda tab: tab.say("Clicked")) for name in buttons]

    async def glimpse(self):
        return _white_picture()

    async def resize(self, viewport):
        self.viewport = viewport

    async def answer_dialog(self, accept, text):
        self.dialog_answers.append(accept)
        self.emit(events.DialogClosed())

    def _answer(self, given):
        match given["method"]:
            case "identify" | "walk":
                return {**super()._answer(given), "title": self._title}
            case "isStill":
                return True
            case "shownPart":
                return None
        return super()._answer(given)
