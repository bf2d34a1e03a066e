"""Where the local filters run, while an event loop attends to the remote ones."""

import asyncio
import contextlib
import functools
import math
import queue
import sys
import threading
from collections.abc import Callable, Coroutine, Iterable
from concurrent.futures import Future
from typing import Any, TypeVar

Value = TypeVar("Value")


async def cancel_all(tasks: Iterable["asyncio.Future[Any]"]) -> None:
    tasks = list(tasks)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


class OwnLoop:
    """The program has an event loop. Local filters run on it, in slices that let answers in."""

    slice_seconds = 0.005

    async def call(self, function: Callable[[], Value]) -> Value:
        await asyncio.sleep(0)
        return function()


class BackgroundLoop(OwnLoop):
    """The program has none, so one runs on another thread, where nothing can stall it.

    Local filters stay on the program's thread, with its database handles and its Ctrl-C.
    """

    slice_seconds = math.inf

    def __enter__(self) -> "BackgroundLoop":
        self._work: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        return self

    def _run(self) -> None:
        # These two stop a loop, and the program would wait for ever. Their task hands them on.
        while True:
            with contextlib.suppress(SystemExit, KeyboardInterrupt):
                return self._loop.run_forever()

    def __exit__(self, *_: object) -> None:
        async def end() -> None:
            await cancel_all(asyncio.all_tasks() - {asyncio.current_task()})
            await self._loop.shutdown_asyncgens()

        # A run that was left unfinished ends as Python does, when the thread can no longer answer.
        if sys.is_finalizing():
            return
        asyncio.run_coroutine_threadsafe(end(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def start(self, coroutine: Coroutine[Any, Any, Value]) -> Future[Value]:
        future = asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        future.add_done_callback(lambda _: self._work.put(lambda: None))
        return future

    def wait(self, future: Future[Value]) -> Value:
        """Runs the local filters until the future is done."""
        while not future.done():
            self._work.get()()
        return future.result()

    async def call(self, function: Callable[[], Value]) -> Value:
        future: Future[Value] = Future()
        self._work.put(functools.partial(settle, future, function))
        return await asyncio.wrap_future(future)


def settle(future: Future[Value], function: Callable[[], Value]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)
