"""Why a system gives bubblewrap no user namespace, and the cure."""

from __future__ import annotations

import re
import shlex
from pathlib import Path

SETTINGS = Path("/proc/sys")
_PROFILE_FILE = "/etc/apparmor.d/bwrap"
_REFUSED = re.compile("permission|not permitted|namespace|its sandbox", re.IGNORECASE)


def _setting(name: str) -> str | None:
    try:
        return (SETTINGS / name.replace(".", "/")).read_text().strip()
    except OSError:
        return None  # This kernel has no such setting.


def cure_for(said: str, bwrap: Path) -> str | None:
    """None unless a setting of the kernel's explains what was said."""
    if not _REFUSED.search(said):
        return None
    for name, enough in (("user.max_user_namespaces", 15000), ("kernel.unprivileged_userns_clone", 1)):
        if _setting(name) == "0":
            return f"User namespaces are turned off. Run: sudo sysctl {name}={enough}"
    if _setting("kernel.apparmor_restrict_unprivileged_userns") == "1":
        # Chromium makes namespaces of its own inside, so bubblewrap's children need the right too.
        profile = f'abi <abi/4.0>, profile bwrap "{bwrap}" flags=(unconfined) {{ userns, }}'
        return (
            "AppArmor restricts user namespaces here, as it does on Ubuntu since 24.04. To allow them to bubblewrap, "
            f"run: echo {shlex.quote(profile)} | sudo tee {_PROFILE_FILE} && sudo apparmor_parser -r {_PROFILE_FILE}"
        )
    return None
