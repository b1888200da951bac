"""Spares two costs to each of the hundreds of Python processes that `make test` starts.

Python runs a module of this name when it starts, and the Makefile puts this folder on its path.
"""

import gc
import sys

# At the usual threshold, a tenth of the time goes into looking for garbage among live objects.
gc.set_threshold(50_000)

# jsonschema imports this if it can, which takes 0.7 s, to check a format that no notebook uses.
sys.modules["rfc3987_syntax"] = None
