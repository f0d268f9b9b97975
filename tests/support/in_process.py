"""Commands in the test's own process, which saves their imports. Each also has a test that runs it as a process."""

import contextlib
import io
import os
import subprocess
from unittest import mock

from horizon._cli import main


@contextlib.contextmanager
def surroundings_of(app, folder=None):
    """The variables and the current folder that `RunningApp.run` gives a command."""
    with mock.patch.dict(os.environ, app.environment, clear=True), contextlib.chdir(folder or app.project):
        yield


def run_here(app, *words, cwd=None):
    """Like `RunningApp.run`. It needs the main thread, and no running loop."""
    words, out, err = [*map(str, words)], io.StringIO(), io.StringIO()
    with surroundings_of(app, cwd), mock.patch.multiple("sys", stdin=io.StringIO(), stdout=out, stderr=err):
        try:
            code = main._run(words)
        except SystemExit as end:
            code = end.code
    return subprocess.CompletedProcess(words, code, out.getvalue(), err.getvalue())
