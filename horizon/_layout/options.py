"""The options of a layout capture, and their limits."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from horizon._arguments import explain
from horizon._layout.fonts import RequiredFont, wanted_font
from horizon._wire.results import Refusal

LONGEST_SIDE = 16_384


def bad_options(message: str) -> Refusal:
    return Refusal("invalid_capture_options", message)


class CaptureOptions(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    url: str = Field(max_length=8_000)
    out: Path
    widths: list[Annotated[int, Field(ge=200, le=3_840)]] = Field(min_length=1, max_length=16)
    height: int = Field(ge=200, le=3_840)
    max_height: int = Field(ge=200, le=LONGEST_SIDE)
    timeout_seconds: float = Field(gt=0, le=600)
    measure: bool
    require_images: bool
    require_fonts: list[Annotated[RequiredFont, BeforeValidator(wanted_font)]] = Field(max_length=50)

    @classmethod
    def checked(cls, **given: object) -> CaptureOptions:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise bad_options(explain(error, cls)) from None
