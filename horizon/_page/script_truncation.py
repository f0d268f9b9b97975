"""Repairs text that the page script cut off in the middle of a secret, which no redactor would then recognise.

The script knows no secrets, so it also sends the text that followed each cut. That is used only here, to move the cut
to before the secret.
"""

from __future__ import annotations

from typing import Any

from horizon.backends.bounded_dict import BoundedDict
from horizon.capture.secret_spellings import each_text
from horizon.capture.truncation import cut

_MOST_MOVED = 5_000


class ScriptCuts:
    """The cuts that had to be moved in one document."""

    def __init__(self) -> None:
        self.count = 0
        """How many have been moved so far."""
        self._moved = BoundedDict[str, str](_MOST_MOVED)

    def note(self, cuts: list[tuple[str, str]]) -> None:
        for kept, rest in cuts:
            # The text may itself be one that was cut before.
            whole = self._text(kept + rest)
            safe = cut(whole.removesuffix("…"), len(kept))
            if len(safe) < len(kept) and self._moved.get(f"{kept}…") != f"{safe}…":
                self._moved[f"{kept}…"] = f"{safe}…"
                self.count += 1

    def _text(self, text: str) -> str:
        if "…" not in text:
            return text
        for parted, safe in self._moved.items():
            text = text.replace(parted, safe)
        # The ~~ marks around struck-through text may stand inside the part that was kept.
        if "~~" in text and (moved := self._text(plain := text.replace("~~", ""))) != plain:
            return f"~~{moved}~~"
        return text

    def moved(self, reply: Any) -> Any:
        return each_text(reply, self._text) if self._moved else reply
