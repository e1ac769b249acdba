"""Runs the Action's own copy of consistency with the locked libraries, so that nothing has to be built.

Usage: python -I -S launch.py LIBRARIES ARGUMENT...
"""

import sys
from pathlib import Path

sys.path += [sys.argv.pop(1), str(Path(__file__).parent.parent)]

from consistency.cli import run

run()
