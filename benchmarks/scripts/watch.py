"""Run a command, then print its seconds and peak bytes on standard error.

A child's peak memory starts from its parent's, so the parent must be this small process.
"""

import resource
import subprocess
import sys
from time import perf_counter

start = perf_counter()
status = subprocess.call(sys.argv[1:])
seconds = perf_counter() - start
unit = 1 if sys.platform == "darwin" else 1024
print([seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit], file=sys.stderr)
sys.exit(status)
