"""Shifts this process's wall clock by the seconds in the file that FAULTS_CLOCK_FILE names.

Python imports it at the start if its folder is on the PYTHONPATH. The monotonic clock is left
alone, as it is when someone sets a machine's time.
"""

import os
import threading
import time
from pathlib import Path

import time_machine

_FILE = Path(os.environ["FAULTS_CLOCK_FILE"])


def _follow(clock, offset):
    while True:
        time.sleep(0.02)
        if (wanted := int(_FILE.read_text())) != offset:
            clock.shift(wanted - offset)
            offset = wanted


_clock, _offset = time_machine.travel(time.time()).start(), int(_FILE.read_text())
_shown = time.time()  # it only begins to tick now, and so has fallen behind
_clock.shift(time_machine.escape_hatch.time.time() - _shown + _offset)
threading.Thread(target=_follow, args=(_clock, _offset), daemon=True).start()
