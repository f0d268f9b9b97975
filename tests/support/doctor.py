"""`horizon doctor`, and what it finds."""

import shutil


def findings(done):
    """The doctor's state and words, by topic."""
    return {topic: (state, words) for state, topic, words in (line.split(None, 2) for line in done.stdout.splitlines())}


def doctor_with_no_browser(app, environment=None):
    """For the other topics. The doctor starts the browsers that it finds, so this one finds only a stand-in."""
    programs = app.home.with_name("programs")
    if not programs.exists():
        programs.mkdir()
        (programs / "chromium").write_text("#!/bin/sh\necho 1.2.3.4\n")
        (programs / "chromium").chmod(0o700)
        (programs / "fc-list").symlink_to(shutil.which("fc-list"))
    return app.run("doctor", env={**(environment or app.environment), "PATH": str(programs)})
