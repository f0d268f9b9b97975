import psutil


def lives(process: psutil.Process) -> bool:
    """One that has ended does not, though nobody may have reaped it yet."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
