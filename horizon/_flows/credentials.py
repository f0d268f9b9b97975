"""Finds what a flow's file must not hold, as people commit and share it: passwords, card numbers, keys and cookies."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from horizon._flows import addresses
from horizon._flows.recorded_step import RecordedStep
from horizon._guard.secrets import NAME
from horizon.capture import personal_data
from horizon.capture.credentials import named_credentials, shaped_credentials
from horizon.capture.masking import MASK
from horizon.capture.secret_names import CARD_FIELDS, COMMON_IN_FORMS, SESSION_NAME, is_opaque, secrecy_of

_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]+-----END [A-Z ]+-----"
    r"|(?<![\w/.=-])(?:A[KS]IA[A-Z\d]{16}|[a-z]{2,12}[_-](?:[a-z\d]{1,12}[_-]){0,2}(?=[A-Za-z]*\d)[A-Za-z\d]{16}[\w-]*"
    r"|(?=[\w-]*\d)(?=[\w-]*[a-z])(?=[\w-]*[A-Z])[\w-]{0,12}[A-Za-z\d]{20}[\w-]*|[\da-f]{32,})(?![\w/])"
)
_PAIR = re.compile(r"(?<=[?&#;])([\w.-]+)=([^&#;]+)")
_SETTING = re.compile(r"[A-Za-z]{0,10}(?:[_-][A-Za-z]{2,4})?|\d{1,2}")
_LONGEST_SEARCHED = 200_000


class Credential(NamedTuple):
    value: str
    name: str
    """The name of the parameter that takes its place."""


def _identifier(name: str) -> str:
    return re.sub(r"^(?=\d)", "_", re.sub(r"\W+", "_", name, flags=re.ASCII)[:40]) or "secret"


def _by_shape(text: str) -> Iterator[Credential]:
    """Credentials that can be recognised in any text, whatever field it was given to."""
    text = text[:_LONGEST_SEARCHED]
    for kind, number in personal_data.numbers_in(text):
        yield Credential(number, "card_number" if kind == "card" else _identifier(kind.lower()))
    yield from (Credential(text[span.start : span.end], "token") for span in shaped_credentials(text))
    for span in named_credentials(text):
        if is_opaque(value := text[span.start : span.end]):
            yield Credential(value, _identifier(span.what.removesuffix(" field")))
    yield from (Credential(found[0], "api_key") for found in _KEY.finditer(text))


def without_credentials(text: str) -> str:
    """Masks them in the page's own text, which may repeat a credential in another spelling than was typed."""
    for found in _by_shape(text):
        text = text.replace(found.value, MASK)
    return text


def _name_by_label(labels: list[str], value: str) -> str | None:
    """A name for the parameter, if the field's labels say that its value is secret."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(labels)))).casefold()
    if re.fullmatch(r"[\d\s-]{3,}", value):
        for name, pattern in CARD_FIELDS.items():
            if pattern.search(words):
                return name
    for secrecy, ending in filter(None, (secrecy_of(re.sub(r"\(.*\)", "", label)) for label in labels)):
        is_common = secrecy.startswith("if_opaque") or ending in COMMON_IN_FORMS
        if not is_common or (is_opaque(value) and ending != "code"):
            return re.sub(r"(?<=.)(?<!pass)(?=(?:key|code)$)", "_", ending)
    return None


def _typed(value: str, labels: list[str], is_password: bool) -> Iterator[Credential]:
    name = _name_by_label(labels, value)
    if name or is_password:
        yield Credential(value, name if name and (name in CARD_FIELDS or not is_password) else "password")
    else:
        yield from _by_shape(value)


def _stored(name: str, value: str, is_cookie: bool) -> Iterator[Credential]:
    """A cookie counts as a credential unless it is plainly a setting, such as `theme=dark`."""
    is_named = _name_by_label([name], value) or SESSION_NAME.search(name)
    if is_named or (not _SETTING.fullmatch(value) if is_cookie else is_opaque(value) and value[0] not in "{["):
        yield Credential(value, _identifier(name))
    else:
        yield from _by_shape(value)


def _in_header(line: str) -> Iterator[Credential]:
    name, _, value = (part.strip() for part in line.partition(":"))
    if name.casefold() == "set-cookie":
        cookie, _, content = value.partition(";")[0].partition("=")
        yield from _stored(cookie, content, is_cookie=True)
    elif _name_by_label([name], value) and value != "true":
        yield Credential(value, _identifier(name.lower()))


def _in_step(
    taken: RecordedStep, asked: str, passwords: Collection[str], mask: Callable[[str], str]
) -> Iterator[Credential]:
    arguments, place = taken.arguments, taken.place or {}
    value, url = arguments.get("value") or arguments.get("text") or "", arguments.get("url", "")
    if taken.action == "storage":
        yield from _stored(arguments.get("name", ""), value, arguments.get("kind") == "cookie")
    elif taken.action != "select":
        labels = [place["target"]["name"], *place.get("declared", ())] if place else [asked]
        yield from _typed(value, labels, bool(place.get("secret")) or value in passwords)
    yield Credential(arguments.get("password", ""), "password")
    for name, given in _PAIR.findall(url):
        if MASK in mask(f"http://a/?{name}={given}") or (_KEY.fullmatch(given) and "_" in given):
            yield Credential(addresses.decoded(given, "?"), _identifier(name))
    for line in arguments.get("headers") or ():
        yield from _in_header(line)
    yield from _by_shape(arguments.get("body") or "")


def credentials_in(
    steps: list[RecordedStep], passwords: Collection[str], mask: Callable[[str], str]
) -> Iterator[tuple[RecordedStep, Credential]]:
    """`passwords` is what was typed into secret fields."""
    asked = ""  # The message of the dialog that a step answers, which serves as its label.
    for taken in steps:
        for found in _in_step(taken, asked, passwords, mask):
            if found.value and not re.fullmatch(rf"\${NAME}", found.value):
                yield taken, found
        asked = taken.facts.get("dialog", "")
