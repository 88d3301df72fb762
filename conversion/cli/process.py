"""The command as a process: how it starts, and the ways in which it ends."""

import gc
import os
import sys
from io import TextIOWrapper
from typing import NoReturn

_PIPE_CLOSED = 141


def run() -> NoReturn:
    """The entry point. It leaves without freeing the IR, which takes as long as printing it."""
    gc.disable()
    if isinstance(sys.stderr, TextIOWrapper):
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        from conversion.cli.command import main  # here, so that Ctrl-C is quiet during it too

        status = main(sys.argv[1:])
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except BrokenPipeError:
        status = _PIPE_CLOSED
    except MemoryError:
        os.write(2, b"conversion-opt: error: out of memory\n")
        status = 1
    except KeyboardInterrupt:
        _die_of_interrupt()
    os._exit(status)


def _die_of_interrupt() -> NoReturn:
    """A shell's loop stops only if the signal itself ended the command."""
    import signal

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.raise_signal(signal.SIGINT)
    os._exit(128 + signal.SIGINT)
