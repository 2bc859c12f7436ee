"""Turns a scheduler's or a user's request to stop into ``Interrupted``."""

import os
import signal
import sys
import threading
from types import FrameType

from oncosift.errors import Interrupted

# Every finished step is already saved, so a clean-up that hangs on storage may be cut short.
GRACE_SECONDS = 7

_received: list[str] = []


def received() -> str:
    """What to tell the user if a signal came, else nothing. Libraries may reraise it as any other error."""
    return f"Stopped by {_received[0]}. Run the same command again to resume." if _received else ""


def _stop(number: int, frame: FrameType | None) -> None:
    if _received:
        return
    _received.append(signal.Signals(number).name)
    watchdog = threading.Timer(GRACE_SECONDS, os._exit, [Interrupted.exit_code])
    watchdog.daemon = True
    watchdog.start()
    raise Interrupted(received())


def _stop_again(number: int, frame: FrameType | None) -> None:
    raise Interrupted(received())


def _unraisable(event: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception raised inside a finaliser or a C callback, so raise it a moment later."""
    if event.exc_type is not Interrupted:
        sys.__unraisablehook__(event)
        return
    signal.signal(signal.SIGALRM, _stop_again)
    signal.setitimer(signal.ITIMER_REAL, 0.01)


def listen() -> None:
    sys.unraisablehook = _unraisable
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGUSR1):
        signal.signal(number, _stop)
