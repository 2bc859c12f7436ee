"""A process that runs one task after another for ``pool``, speaking JSON lines.

It is sent ``{"spec", "key", "worker"}`` and then task indices. It answers with ``{"steps", "expected"}`` and
``{"log"}`` while a task runs, and with ``{"exit", "message"}`` when the task is over.
"""

import gc
import json
import logging
import os
import queue
import signal
import sys
import threading
import traceback
from functools import cache
from typing import Any

from oncosift import signals
from oncosift.errors import InputError, Interrupted, OncosiftError
from oncosift.spec import Spec
from oncosift.study.machine import OBJECTS_PER_SWEEP
from oncosift.study.plan import Study, plan
from oncosift.study.task import run_task


def _read_orders(orders: "queue.SimpleQueue[Any]") -> None:
    with os.fdopen(os.dup(0)) as lines:
        for line in lines:
            orders.put(json.loads(line))
    # The pool wants us to stop, or was killed: either way no task may run on unseen.
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a library's print must not reach the pool

    def answer(**message: Any) -> None:
        try:
            print(json.dumps(message), file=answers, flush=True)
        except BrokenPipeError:
            os._exit(Interrupted.exit_code)

    class Forward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            answer(log=record.getMessage())

    logging.getLogger("oncosift").addHandler(Forward())
    logging.getLogger("oncosift").setLevel(logging.INFO)
    orders: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_read_orders, args=[orders], daemon=True).start()
    start = orders.get()

    @cache
    def study() -> Study:
        planned = plan(Spec.model_validate(start["spec"]))
        if planned.key != start["key"]:
            raise InputError("The study's files changed while it was starting. Run it again.")
        return planned

    def on_step(steps: int, expected: int) -> None:
        answer(steps=steps, expected=expected)

    while not signals.received():
        index = orders.get()
        try:
            run_task(study(), study().tasks[index], on_step, start["worker"])
            answer(exit=0, message="")
        except OncosiftError as error:
            answer(exit=error.exit_code, message=str(error))
        except Exception:
            if not signals.received():
                answer(exit=1, message=traceback.format_exc())


if __name__ == "__main__":
    signals.listen()
    gc.set_threshold(OBJECTS_PER_SWEEP)
    try:
        _serve()
    finally:
        if signals.received():
            sys.stderr.flush()
            os._exit(Interrupted.exit_code)  # unloading torch takes a second
