"""A program: `horizon serve` with other values for some constants, which its argument gives as JSON by dotted name.

Further arguments name another command.
"""

import json
import pkgutil
import sys

from horizon._cli.main import main

if __name__ == "__main__":
    for dotted, value in json.loads(sys.argv[1]).items():
        module, _, name = dotted.rpartition(".")
        assert hasattr(pkgutil.resolve_name(module), name), f"There is no {dotted}."
        setattr(pkgutil.resolve_name(module), name, value)
    sys.argv[1:] = sys.argv[2:] or ["serve"]
    main()
