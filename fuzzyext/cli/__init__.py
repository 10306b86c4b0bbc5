"""The `fuzzyext` command.

A file becomes a table of names and values (`_reading`), the table levels and classes (`_analysis`),
and those the output (`_report`), which goes to standard output or to files (`_targets`).
"""

import os
import signal
import sys
import warnings
from collections.abc import Sequence

from fuzzyext._runtime.extras import needs_extra
from fuzzyext.cli._arguments import parse
from fuzzyext.cli._messages import cause_of, note

_INTERRUPTED = 128 + signal.SIGINT
_PIPE_CLOSED = 128 + 13  # SIGPIPE, which Windows lacks


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command and returns its exit status."""
    try:
        options = parse(argv)
        with needs_extra("cli"):
            from fuzzyext.cli._run import run
        # Polars puts in a handler of its own, under which Ctrl-C cannot end a wait for input.
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: note(f"warning: {message}")
            run(options)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output once more as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (ValueError, TypeError, OSError, MemoryError, ModuleNotFoundError) as error:
        note(f"fuzzyext: error: {cause_of(error)}")
        return 1
    return 0
