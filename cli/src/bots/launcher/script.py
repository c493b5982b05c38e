"""Runs a line program as Python would, but looks in its folder last for modules.

Its neighbours are other players, and one's random.py must not shadow Python's.
"""

import os
import sys

sys.argv[:] = sys.argv[1:]
__file__ = os.path.abspath(sys.argv[0])
sys.path[:] = [*filter(None, sys.path), os.path.dirname(__file__)]
with open(__file__, "rb") as _source:
    exec(compile(_source.read(), __file__, "exec"), globals())
