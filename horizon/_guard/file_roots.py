"""Which files an agent may use: those within the policy's `file_roots`, or else within its project."""

from __future__ import annotations

import os
from pathlib import Path

from horizon._guard.policy import Policy
from horizon._wire.results import Refusal, invalid
from horizon.backends.uploads import UnfitUpload, files_in


class FileRoots:
    def __init__(self, policy: Policy, project: Path | None) -> None:
        default = [project] if project else []
        listed = default if policy.file_roots is None else policy.file_roots
        self._roots = [root.resolve() for root in listed]
        self._start = project or next(iter(self._roots), None)
        self._by_policy = policy.file_roots is not None

    def root_of(self, path: Path) -> Path:
        for root in self._roots:
            if path.is_relative_to(root):
                return root
        raise self._refusal()

    def _refusal(self) -> Refusal:
        if self._roots:
            return Refusal("file_not_allowed", f"Only files within {' or '.join(map(str, self._roots))} may be used.")
        if self._by_policy:
            return Refusal("file_not_allowed", "This workspace's policy has no file_roots, so no file may be used.")
        return Refusal("file_not_allowed", "This agent has no project folder, so it may use no files. Pass --project.")

    def path(self, name: str) -> Path:
        """A path within the roots, links resolved. A relative one starts at the project folder."""
        if self._start is None:
            raise self._refusal()
        try:
            path = (self._start / Path(name).expanduser()).resolve()
        except (OSError, ValueError, RuntimeError):
            raise invalid("That is no usable path.") from None
        self.root_of(path)
        return path

    def file(self, name: str) -> Path:
        path = self.path(name)
        if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long.
            raise invalid(f"There is no file {path}.")
        return path

    def upload(self, name: str) -> Path:
        """A file, or a folder whose links all stay within the roots and lead to nothing hidden. Blocks."""
        folder = self.path(name)
        if not os.path.isdir(folder):  # noqa: PTH112 - As above.
            return self.file(name)

        def check_link(link: Path) -> None:
            target = link.resolve()
            inside = folder if target.is_relative_to(folder) else self._root_for(link, target)
            if any(part.startswith(".") for part in target.relative_to(inside).parts):
                raise Refusal("file_not_allowed", f"The link {link} leads to something hidden.")

        try:
            files_in(folder, check_link)
        except UnfitUpload as unfit:
            raise invalid(str(unfit)) from None
        return folder

    def _root_for(self, link: Path, target: Path) -> Path:
        try:
            return self.root_of(target)
        except Refusal as refusal:
            raise Refusal(refusal.code, f"The link {link} leads elsewhere. {refusal}") from None
