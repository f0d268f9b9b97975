"""The keys by which a step names its element. `horizon/_page/locating` finds it."""

from __future__ import annotations

from typing import Annotated, NamedTuple, Self, TypeVar

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from horizon._arguments import Arguments, Counted, Locating, Short, Shown

T = TypeVar("T")
MOST_MATCHES = 3_000


def _listed(given: object) -> object:
    return [given] if isinstance(given, str | int | float) else given


Text = Annotated[str, Field(max_length=2_000)]
Texts = Annotated[list[Text], BeforeValidator(_listed)]
Placing = Annotated[Counted[T], "placing"]
"""It says where the element stands, and is compared with the same key of the element's description."""
Unlisted = Annotated[T, SkipJsonSchema()]
"""A call may give it, but no agent pays for it in the tool list."""


class Point(NamedTuple):
    x: float
    y: float


class Target(Arguments):
    ref: Shown[Short | None] = None
    role: Shown[Text] = ""
    name: Counted[Text] = ""
    selector: Locating[Short | None] = Field(None, description="CSS")
    x: Locating[float | None] = Field(None, ge=0, le=100_000)
    y: Locating[float | None] = Field(None, ge=0, le=100_000)
    # The flow recorder tries these in this order, to tell an element from its look-alikes.
    under: Unlisted[Placing[Text]] = ""
    within: Placing[Text] = Field("", description='its section, or "dialog"')
    row: Annotated[Placing[Texts], WithJsonSchema({"type": "string"})] = Field(
        [], max_length=100, description="a text of its row or card"
    )
    column: Unlisted[Placing[Text]] = ""
    after: Unlisted[Placing[Text]] = ""
    before: Unlisted[Placing[Text]] = ""
    frame: Unlisted[Placing[Text]] = ""
    nth: Shown[int] = Field(0, ge=0, le=MOST_MATCHES, description="which match, from 1")
    of: Unlisted[Shown[int]] = Field(0, ge=0)
    """How many matches there must be for `nth` to hold."""

    @model_validator(mode="after")
    def _counts_rightly(self) -> Self:
        if self.of and not 0 < self.nth <= self.of:
            raise ValueError("nth counts from 1, up to of, the number of look-alikes")
        return self

    @property
    def has_target(self) -> bool:
        return self.is_searched or bool(self.given("ref", "x"))

    @property
    def point(self) -> Point | None:
        return None if self.x is None or self.y is None else Point(self.x, self.y)

    @property
    def is_searched(self) -> bool:
        return bool(self.role or self.name or self.selector)

    @property
    def place_keys(self) -> list[str]:
        """Those that it gives."""
        return [key for key in PLACE_KEYS if self.texts_of(key)]

    def texts_of(self, key: str) -> list[str]:
        return [text for text in as_texts(getattr(self, key)) if text]


class RecordedTarget(Target):
    """A flow's. Nobody is there to check a guess, so its texts are patterns that must match whole."""

    row_column: Text = ""
    """The title of the column that has the first text of `row`. "Paris" may be a customer, and another's town."""
    test_id: Text = ""
    near: Texts = Field([])
    """These two only vouch for a control whose words have changed."""
    css: Text = ""
    """For a control that has no name of its own."""

    @model_validator(mode="after")
    def _outlasts_the_page(self) -> Self:
        if stray := self.given("ref", "selector", "x", "y"):
            raise ValueError(f"a flow holds no {stray[0]}; give role and name")
        return self

    @property
    def has_target(self) -> bool:
        return bool(self.role or self.name or self.test_id)


def as_texts(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


TARGET_KEYS = set(Target.model_fields)
PLACE_KEYS = [name for name, field in Target.model_fields.items() if "placing" in field.metadata]
