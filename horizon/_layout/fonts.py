"""Which fonts drew a page, and whether those that were required did."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from horizon._json import Json
from horizon._page.standalone_page import StandalonePage
from horizon.backends.inspection import DrawnFont

_MOST_SAMPLES = 500
_MOST_LETTERS = 2_000
_NAMED_WEIGHTS = {"normal": 400, "auto": 400, "bold": 700}
_WANTED = re.compile(r"(.{1,200}):\s*(normal|bold|\d{1,4})\s*:\s*(normal|italic|oblique)", re.IGNORECASE)
_STYLES_IN_TURN = {
    "normal": ("normal", "oblique", "italic"),
    "italic": ("italic", "oblique", "normal"),
    "oblique": ("oblique", "italic", "normal"),
}


class RequiredFont(NamedTuple):
    family: str
    weight: int
    style: str

    def __str__(self) -> str:
        return f"{self.family}:{self.weight}:{self.style}"


def _weight(word: str) -> float:
    return _NAMED_WEIGHTS.get(word) or float(word)


def wanted_font(given: object) -> RequiredFont:
    found = _WANTED.fullmatch(str(given).strip())
    if not found or not 1 <= (weight := int(_weight(found[2].lower()))) <= 1_000:
        raise ValueError("write FAMILY:WEIGHT:STYLE, as Inter:400:normal; a style is normal, italic or oblique")
    return RequiredFont(found[1].strip().strip("\"'"), weight, found[3].lower())


class _Variant(NamedTuple):
    """The weights and the style of a face. A family split by unicode-range has many faces of one cut."""

    lightest: float
    heaviest: float
    style: str

    @classmethod
    def of(cls, face: Json) -> _Variant:
        weights = [_weight(word) for word in face["weight"].split()]
        return cls(min(weights), max(weights), face["style"].split()[0].replace("auto", "normal"))

    def distance(self, weight: float, style: str) -> tuple[int, int, float]:
        """CSS draws text in the family's cut for which this is least."""
        nearest = min(max(weight, self.lightest), self.heaviest)
        if nearest == weight or 400 <= weight < nearest <= 500:
            turn = 0
        else:
            turn = 1 if (nearest > weight) == (weight > 500) else 2
        return _STYLES_IN_TURN[style.split()[0]].index(self.style), turn, abs(nearest - weight)


class Fonts(NamedTuple):
    faces: list[Json]
    samples: list[tuple[Json, list[DrawnFont]]]
    """Runs of text, each with the fonts that drew it."""
    runs: int

    @classmethod
    async def of(cls, visit: StandalonePage) -> Fonts:
        faces, sampled = await visit.script.declared_fonts(), await visit.script.sample_text(most=_MOST_SAMPLES)
        return cls(faces, list(zip(sampled["items"], await visit.drawn_fonts(), strict=True)), sampled["total"])

    @property
    def measured(self) -> bool:
        return not self.samples or any(fonts for _, fonts in self.samples)

    def rendered(self) -> list[Json]:
        glyphs: Counter[tuple[str, str, bool]] = Counter()
        for _, fonts in self.samples:
            for font in fonts:
                glyphs[font.family[:200], font.postscript_name[:200], font.custom] += font.glyphs
        return [DrawnFont(*names, count)._asdict() for names, count in glyphs.most_common()]

    async def fault(self, wanted: RequiredFont, visit: StandalonePage) -> str | None:
        """`missing`, `error`, `unloaded` or `fallback`. It changes the page, so take the picture first."""
        name = wanted.family.casefold()
        family = [face for face in self.faces if face["family"].casefold() == name]
        cuts = set(map(_Variant.of, family))
        own = {cut for cut in cuts if cut.lightest <= wanted.weight <= cut.heaviest and cut.style == wanted.style}
        states = {face["status"] for face in family if _Variant.of(face) in own}
        if not states:
            return "missing"
        if "error" in states:
            return "error"
        if "loaded" not in states:
            return "unloaded"

        def asks_for_it(run: Json) -> bool:
            distances = {cut: cut.distance(run["weight"], run["style"]) for cut in cuts}
            named = name in map(str.casefold, run["families"])
            return named and min(distances[cut] for cut in own) == min(distances.values())

        text = [(run["letters"], fonts) for run, fonts in self.samples if run["letters"] and asks_for_it(run)]
        if not text:
            return None
        letters = "".join(dict.fromkeys("".join(letters for letters, _ in text)))[:_MOST_LETTERS]
        await visit.script.sample_family(**wanted._asdict(), letters=letters)
        [trial] = await visit.drawn_fonts()
        files = {font[:3] for font in trial if font.custom}
        return None if any(font[:3] in files for _, fonts in text for font in fonts) else "fallback"
