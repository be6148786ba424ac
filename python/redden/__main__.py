"""The `redden` command."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's handler would not run until the command ends, and programs inherit what is ignored.
    for number in signal.SIGINT, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    return _native.command_line(["redden", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
