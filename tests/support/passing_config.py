import contextlib


@contextlib.contextmanager
def passing_config(app):
    """Lets a test configure the shared app, for a workspace of its own, and puts `config.toml` back afterwards."""
    file = app.home / "config.toml"
    before = file.read_bytes() if file.exists() else None
    try:
        yield app
    finally:
        if before is None:
            file.unlink(missing_ok=True)
        else:
            file.write_bytes(before)
