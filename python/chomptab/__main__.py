"""The `chomptab` command."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's handler would wait until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["chomptab", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
