"""`python -m horizon.panels [URL]`: the app with its window."""

import gc
import sys

gc.disable()  # Imports make no garbage, and from then on the window's loop collects it.

try:
    from horizon._person import TRY_DISPLAY
    from horizon.panels.startup import main, start_qt
except ImportError as error:
    cure = "`horizon doctor` names what is missing; install that, or use `horizon serve`"
    sys.exit(f"horizon: The window cannot be loaded ({error}). {cure}.")

if sys.argv[1:] == [TRY_DISPLAY]:
    start_qt()
    sys.exit()
sys.exit(main(sys.argv[1] if len(sys.argv) > 1 else None))
