"""What a page's message says by its words: that something failed, that it wants other input, or that it is done.

The words are English, with the commonest of a few other languages.
"""

from __future__ import annotations

import re


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


_DEEDS = (
    "saved|added|created|updated|changed|deleted|removed|sent|submitted|imported|exported|uploaded|completed?|confirmed"
    "|placed|published|signed in|logged in|copied|applied|booked|approved|registered|accepted|stored|processed|posted"
    "|paid|subscribed|received|renamed|moved|archived|reserved|scheduled|assigned|queued|ordered|invited"
    "|gespeichert|gesendet|enregistrée?|guardad[oa]"
)
_FAULTS = r"errors?|fail(?:ed|ures?)|invalid|rejected|refused|declined|denied|fehler|erreurs?|erro(?:res?|s)?"
_FAILURE = _any_of(
    rf"{_FAULTS}|could ?n[o'’]t|can ?n[o'’]t|can[’']t|unable to|went wrong|try again|not found|incorrect|unsuccessful"
    r"|forbidden|unauthori[sz]ed|timed out|(?:was|is) a problem|not (?:an? )?(?:valid|allowed|permitted|authori[sz]ed)"
    r"|(?:no|(?:not|don[’']t) have(?: the)?) (?:permissions?|access|rights)|not possible"
    rf"|(?:not|\w+n[’']t|nothing was) (?:been |be )?(?:{_DEEDS})"
    r"|fehlgeschlagen|ungültig\w*|konnte nicht|échec|échoué|invalide|impossible|inválid[oa]|no se pudo|mislukt|ongeldig"
)
_DEMAND = _any_of(
    r"required|must|should be|already|wrong|taken|expired|missing|exceeds?|insufficient|unavailable|not available"
    r"|out of stock|sold out|too (?:short|long|large|big|small|many|few|low|high|weak|late)"
    r"|(?:not|\w+n[’']t) (?:match|exist)"
    r"|please (?:enter|fill|select|choose|provide|correct|fix|use)|enter an? valid|at least|sorry|no longer|not enough"
    r"|erforderlich|pflichtfeld|bereits|falsch\w*|obligatoire|requis|déjà|obligatorio|ya existe|verplicht"
)
_SUCCESS = _any_of(rf"{_DEEDS}|success\w*|done|finished|thanks?|welcome|erfolgreich|succès|éxito|sucesso")
_DEED = _any_of(_DEEDS)
_NEXT_TO_DO = _any_of(r"required|must|should be|at least|please \w+")
_REMOVALS = ("deleted", "removed")
_NOTHING_FOUND = _any_of(r"(?:no|0) (?:results?|match(?:es|ing)?|\w+ (?:found|match\w*))|nothing (?:found|match\w*)")
_PARTICIPLE = _any_of(r"[^\W\d]{4,}ed")
_NO_FAULT = _any_of(
    rf"(?<![\d.,])(?:0|no|zero|without|keine?) (?:\w+ ){{0,2}}?(?:{_FAULTS})"
    rf"|(?:{_FAULTS})(?: \w+)? ?[:=]? ?0(?![.,]?\d)"
    r"|(?:can ?n[o'’]t|can[’']t) be (?:undone|reversed|recovered|restored)"
)
_NO_DEED = _any_of(
    rf"(?<![\d.,])(?:0|no|already|be) (?:\w+ ){{0,3}}?(?:{_DEEDS})|(?:{_DEEDS})(?: \w+)? ?[:=]? ?0(?![.,]?\d)"
)

_OUTCOMES = "|".join(one.pattern.removeprefix(r"\b") for one in (_FAILURE, _DEMAND, _SUCCESS, _NOTHING_FOUND))
# For a text in lower case: a search that ignores case is several times slower, and a flow asks this of every new line.
_OUTCOME = re.compile(rf"\b(?=\w)(?:{_OUTCOMES})")


def tells_failure(text: str) -> bool:
    """A denial of failure, such as "0 errors", does not count."""
    return _FAILURE.search(_NO_FAULT.sub("", text)) is not None


def tells_success(text: str) -> bool:
    return _SUCCESS.search(_NO_DEED.sub("", text)) is not None and not tells_failure(text)


def tells_refusal(text: str) -> bool:
    """A failure, or a demand such as "Name is required". Many hints are worded as demands too."""
    return tells_failure(text) or (_DEMAND.search(text) is not None and not tells_success(text))


def without_next_steps(text: str) -> str:
    """Drops words such as "must" from a message that is drawn as a success, where they are about later steps."""
    return _NEXT_TO_DO.sub("", text)


def without_other_deeds(text: str, label: str) -> str:
    """Drops success words from a message drawn as an error, where they give the reason: "This team is archived".

    It keeps removals, and the deed that the button's `label` asks for, since pages often announce those in red.
    """

    def kept(deed: re.Match[str]) -> str:
        word = deed[0].casefold()
        return deed[0] if word in _REMOVALS or word[:4] in label.casefold() else ""

    return text if tells_failure(text) else _DEED.sub(kept, text)


def tells_nothing_found(text: str) -> bool:
    return _NOTHING_FOUND.search(text) is not None


def tells_outcome(text: str, *, surely: bool = False) -> bool:
    """Whether it reports any outcome, good or bad. Without `surely`, any past participle counts as one."""
    lower = text.lower()
    return bool(_OUTCOME.search(lower) or (not surely and "ed" in lower and _PARTICIPLE.search(text)))
