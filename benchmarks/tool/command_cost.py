"""Runs a command, and prints its cost. A child's peak memory starts at its parent's, so this parent imports little."""

import json
import os
import subprocess
import sys
import time

if __name__ == "__main__":
    started, child = time.perf_counter(), subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    print(json.dumps([time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024]))
    sys.exit(os.waitstatus_to_exitcode(status))
