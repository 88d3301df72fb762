"""Runs of regions that can stop halfway, as the threads of a kernel do at a barrier."""

from __future__ import annotations

from collections.abc import Callable
from threading import Semaphore, Thread
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from conversion.interpret.interpreter import Interpreter


class _Cancelled(BaseException):
    """Unwinds a coroutine that will not be resumed."""


class Coroutine:
    """Calls `body` with values and stack buffers of its own. Only one runs at any time."""

    def __init__(self, run: Interpreter, body: Callable[[], object]) -> None:
        self._run, self._body, self._frame = run, body, run.fork()
        self._may_run, self._has_paused = Semaphore(0), Semaphore(0)
        self._thread = Thread(target=self._main, args=[np.geterr()], daemon=True)
        self._error: BaseException | None = None
        self._is_cancelled = False
        self.is_done = False

    def _main(self, float_errors: dict[str, str]) -> None:
        try:
            with np.errstate(**float_errors):  # type: ignore[arg-type]  # what `geterr` gave
                self._body()
        except BaseException as error:
            self._error = error
        self.is_done = True
        self._has_paused.release()

    def resume(self) -> None:
        """Runs the body up to its next `suspend` or its end, and raises what it raised."""
        outer = self._run.switch(self._frame)
        if self._thread.ident is None:
            self._thread.start()
        else:
            self._may_run.release()
        self._has_paused.acquire()
        self._frame = self._run.switch(outer)
        if self._error is not None and not self._is_cancelled:
            raise self._error

    def suspend(self) -> None:
        """Called by the body: lets `resume` return, and goes on at the next one."""
        self._has_paused.release()
        self._may_run.acquire()
        if self._is_cancelled:
            raise _Cancelled

    def cancel(self) -> None:
        """Ends a body that is suspended."""
        self._is_cancelled = True
        if self._thread.ident is not None and not self.is_done:
            self.resume()
