"""The base of every tool's arguments, what their fields declare, and plain words for what is wrong with them."""

from __future__ import annotations

import difflib
import enum
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo, model_validator
from pydantic.fields import FieldInfo

from horizon._json import Json, TooDeep, parse_json, without_nulls

T = TypeVar("T")
_LISTED_FAULTS = 5
FROM_A_CLIENT = object()
"""The context in which a client's own call is validated. Models pad calls; in a script, an empty text is a mistake."""
# Gemini CLI adds it to every tool, for its own scheduling, and passes it on.
_CLIENTS_OWN = "wait_for_previous"


def _as_list(given: object) -> object:
    """Shells and some models can only pass text: a JSON list, or one item."""
    if not isinstance(given, str):
        return given
    try:
        parsed = parse_json(given)
    except TooDeep:
        raise
    except ValueError:
        return [given]
    return parsed if isinstance(parsed, list) else [given]


Items = Annotated[list[T], BeforeValidator(_as_list), Field(max_length=100)]
Short = Annotated[str, Field(min_length=1, max_length=2_000)]


class Audited(enum.Enum):
    """How a field stands in the audit. Every field of a tool declares one, by the aliases below."""

    AS_GIVEN = enum.auto()
    AS_LENGTH = enum.auto()
    AS_ADDRESS = enum.auto()
    """Without its query and credentials."""
    AS_KEY = enum.auto()
    """As given, unless it is a character that may be part of a password."""
    BY_ITS_FIELDS = enum.auto()
    NEVER = enum.auto()


Shown = Annotated[T, Audited.AS_GIVEN]
Counted = Annotated[T, Audited.AS_LENGTH]
Address = Annotated[T, Audited.AS_ADDRESS]
Keys = Annotated[T, Audited.AS_KEY]
Nested = Annotated[T, Audited.BY_ITS_FIELDS]
Unaudited = Annotated[T, Audited.NEVER]


@dataclass(frozen=True)
class Needs:
    """What a field needs of the policy, whenever it is given another value than None or False."""

    key: str
    entry: str | None = None
    """For a key that is a list: what must be on it. With none, the field's own value must."""
    when: Callable[[Any], object] | None = None
    """Given the arguments, it says whether they need this at all."""
    what: str | None = None
    """For the refusal, where the field's name would not say it."""
    exempt: Collection[str] = field(default=(), hash=False)
    """Values that need not be on the list."""


Locating = Annotated[T, Audited.AS_GIVEN, Needs("allow_selectors")]
"""It can reach what no snapshot lists."""


def declared(info: FieldInfo, kind: type[T]) -> list[T]:
    return [one for one in info.metadata if isinstance(one, kind)]


def models_in(value: object) -> Iterator[BaseModel]:
    if isinstance(value, BaseModel):
        yield value
        yield from models_in([part for part in vars(value).values() if part])
    elif isinstance(value, list | tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from models_in(part)


class NullMeansUnset(BaseModel, defer_build=True):
    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, given: Any) -> Any:
        return without_nulls(given) if isinstance(given, dict) else given


class Arguments(NullMeansUnset):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _drop_padding(cls, given: Any, info: ValidationInfo) -> Any:
        if info.context is not FROM_A_CLIENT or not isinstance(given, dict):
            return given
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        unused = {name for name in optional if given.get(name) == ""} - cls.kept_when_empty(given)
        return {name: value for name, value in given.items() if name not in unused and name != _CLIENTS_OWN}

    @classmethod
    def kept_when_empty(cls, given: Json) -> set[str]:
        """The arguments of this call, which is not validated yet, for which an empty text does not mean "unused"."""
        return set()

    def given(self, *names: str) -> list[str]:
        fields = type(self).model_fields
        return [name for name in names if getattr(self, name) not in (None, fields[name].default)]

    def require_one(self, *names: str, or_none: bool = False) -> None:
        count = len(self.given(*names))
        if count > 1 or (count == 0 and not or_none):
            raise ValueError(f"give {'at most' if or_none else 'exactly'} one of {', '.join(names)}")


def reject_stray(what: str, names: Collection[str]) -> None:
    """For a validator: `names` are the arguments that were given, and that the operation `what` does not take."""
    if names:
        raise ValueError(f"{what} takes no {', '.join(sorted(names))}")


def _model_at(model: type[BaseModel], place: Sequence[int | str]) -> type[BaseModel]:
    for name in place:
        kinds = [model.model_fields[name].annotation] if isinstance(name, str) and name in model.model_fields else []
        for kind in kinds:
            kinds += get_args(kind)
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                model = kind
    return model


def _cure_for_unknown(name: str, model: type[BaseModel]) -> str:
    known = list(model.model_fields)
    if table := next((one for one in known if name in _model_at(model, [one]).model_fields), None):
        return f"it belongs under {table}"
    if close := difflib.get_close_matches(name, known, 1):
        return f"did you mean {close[0]}"
    return f"use {', '.join(known)}" if known else "this takes none"


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """Each fault with its place and its cure, and never the value given: that may be a secret."""
    faults = []
    for fault in error.errors()[:_LISTED_FAULTS]:
        place = ".".join(map(str, fault["loc"]))[:100]
        words = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            *within, name = fault["loc"]
            words = f"unknown name; {_cure_for_unknown(str(name)[:100], _model_at(model, within))}"
        elif fault["type"] == "missing":
            words = "required"
        elif fault["type"] == "path_type":
            words = "should be a path, as text"
        elif fault["type"] == "tuple_type":
            words = "should be a list, in square brackets"
        elif fault["type"] == "model_type":
            words = "should be a table of names and values"
        faults.append((f"{place}: {words}" if place else words) + ("?" if "did you mean" in words else "."))
    return " ".join(faults)
