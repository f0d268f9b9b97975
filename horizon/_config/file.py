"""The tables and keys of `config.toml`, and how the file is loaded."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator

from horizon._arguments import explain
from horizon._config.remote_targets import RemoteTarget, TargetName
from horizon._guard.ip_ranges import Address
from horizon._guard.policy import Policy
from horizon._guard.secrets import Origin, Secret, SecretName
from horizon._guard.upstream_proxy import checked_proxy, goes_direct
from horizon._wire.results import Refusal
from horizon._wire.toml_text import parse_toml
from horizon.capture.video import VideoSettings

_LARGEST_FILE = 1024 * 1024
_MOST_EXTENSIONS = 50

UserPath = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)))]  # noqa: PTH111
Quality = Annotated[int, Field(ge=1, le=100)]
CompressionLevel = Annotated[int, Field(ge=0, le=10)]
Fps = Annotated[int, Field(ge=1, le=30)]
LongestSide = Annotated[int, Field(ge=320, le=3840)]
FileBytes = Annotated[int, Field(ge=1_000, le=16 * 1024**3)]


class ConfigError(Refusal):
    """The message names the file, the fault and the cure."""

    def __init__(self, message: str) -> None:
        super().__init__("invalid_input", message)


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class VideoConfig(_Table):
    quality: Quality = 85
    compression_level: CompressionLevel = 4
    fps: Fps = 10
    max_width: LongestSide = 3840
    max_file_bytes: FileBytes = 1024**3

    def settings(self, **given: int) -> VideoSettings:
        return VideoSettings(**self.model_dump() | given)


class NetworkConfig(_Table):
    mask_credentials: bool = True


class BrowserConfig(_Table):
    backend: Literal["chromium", "firefox"] = "chromium"
    chromium_path: UserPath | None = None
    firefox_path: UserPath | None = None
    safari_path: UserPath | None = None
    trusted_certificates: tuple[UserPath, ...] = ()
    extensions: Annotated[tuple[UserPath, ...], Field(max_length=_MOST_EXTENSIONS)] = ()
    keyring: bool = True
    video: VideoConfig = VideoConfig()
    network: NetworkConfig = NetworkConfig()

    def path_of(self, backend: str) -> Path | None:
        path: Path | None = getattr(self, f"{backend}_path")
        return path


class EgressConfig(_Table):
    proxy: Annotated[str, AfterValidator(checked_proxy)] | None = Field(None, repr=False)
    no_proxy: tuple[str, ...] = ()

    def proxy_for(self, host: str, addresses: Iterable[Address] = ()) -> str | None:
        return self.proxy if self.proxy and not goes_direct(self.no_proxy, host, addresses) else None


class CaptureConfig(_Table):
    origins: tuple[Origin, ...] = ()


class WorkspaceConfig(_Table):
    policy: Policy | None = None


class Config(_Table):
    version: Literal[1] = 1
    browser: BrowserConfig = BrowserConfig()
    policy: Policy = Field(default_factory=Policy)
    workspaces: dict[str, WorkspaceConfig] = {}
    """By name, or by a project folder's full path."""
    secrets: dict[SecretName, Secret] = {}
    targets: dict[TargetName, RemoteTarget] = {}
    egress: EgressConfig = EgressConfig()
    capture: CaptureConfig = CaptureConfig()

    @field_validator("workspaces")
    @classmethod
    def _with_paths_resolved(cls, given: dict[str, WorkspaceConfig]) -> dict[str, WorkspaceConfig]:
        return {workspace_name(name): table for name, table in given.items()}

    def policy_of(self, workspace: str | None) -> Policy:
        own = self.workspaces.get(workspace or "default")
        return own.policy if own and own.policy else self.policy


def workspace_name(written: str) -> str:
    """A project folder is known by its real path, however the file spells it."""
    folder = os.path.expanduser(written)  # noqa: PTH111
    return os.path.realpath(folder) if Path(folder).is_absolute() and "\0" not in folder else written


def stamp_of(path: Path) -> tuple[int, ...]:
    """A value that changes whenever the file does."""
    try:
        status = path.stat()
    except OSError as error:
        return (error.errno or 0,)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def load_config(path: Path) -> Config:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise ConfigError(f"{path} is over 1 MiB, which no configuration needs. Is it the right file?")
        return Config.model_validate(parse_toml(path.read_text(encoding="utf-8-sig")))
    except FileNotFoundError:
        return Config()
    except OSError as error:
        raise ConfigError(f"{path} cannot be read: {error.strerror}. Mend its permissions, or remove it.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        cure = "Text stands in straight quotes; a Windows path in single ones."
        raise ConfigError(f"{path} is not valid TOML: {error}. {cure}") from None
    except ValidationError as error:
        raise ConfigError(f"{path}: {explain(error, Config)}") from None
    except ValueError as error:
        raise ConfigError(f"{path} cannot be read: {error}.") from None
