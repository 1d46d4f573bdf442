"""Running numbered jobs, here or on an executor, with the same results either way."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import TypeVar

from functree.core.errors import PartError, check_choice, check_number, optional_import

T = TypeVar("T")
Batch = tuple[Callable[[int], T], range]  # A function, and the numbers that one task gives it.


def task_count(executor: Executor | None, tasks: int | None, jobs: int) -> int:
    """How many tasks to make of some jobs: by default, one for each of the executor's workers."""
    if executor is not None and not isinstance(executor, Executor):
        raise PartError(
            "executor must be a concurrent.futures.Executor, like client.get_executor()."
        )
    if tasks is not None:
        check_number("tasks", tasks, 1, whole=True)
    elif isinstance(executor, ThreadPoolExecutor):
        tasks = jobs  # Threads share the data, so small tasks cost nothing.
    else:
        # Executors have no public count of workers, but the standard pools keep it here.
        tasks = getattr(executor, "_max_workers", None) or os.cpu_count() or 1
    return min(tasks, jobs)


def run(
    batches: Sequence[Batch[T]], executor: Executor | None, unit: str, progress: bool
) -> list[T]:
    """The result for each number, in order. Each batch is one task, and is sent to one worker.

    An error gains a note that says at which number it was raised.
    """
    found = _here(batches, unit) if executor is None else _there(batches, executor, unit)
    return list(watched(found, sum(len(numbers) for _, numbers in batches), unit, progress))


def watched(items: Iterable[T], total: int, unit: str, progress: bool) -> Iterable[T]:
    """The same items, counted by a tqdm bar if `progress` is true."""
    check_choice("progress", progress, [True, False])
    if progress:
        items = optional_import("tqdm.auto", "progress").tqdm(items, total=total, unit=unit)
    return items


def _here(batches: Sequence[Batch[T]], unit: str) -> Iterator[T]:
    for job, numbers in batches:
        for number in numbers:
            try:
                yield job(number)
            except Exception as error:
                error.add_note(f"Raised at {unit} {number}, counting from 0.")
                raise


def _task(job: Callable[[int], T], numbers: range, unit: str) -> list[T]:
    return list(_here([(job, numbers)], unit))


def _there(batches: Sequence[Batch[T]], executor: Executor, unit: str) -> Iterator[T]:
    # A batch is not sent as a tuple: Dask before 2024.11 would run `(job, numbers)` as a call.
    futures = {executor.submit(_task, job, numbers, unit): numbers for job, numbers in batches}
    try:
        for future, numbers in futures.items():
            try:
                yield from future.result()
            except Exception as error:
                notes = getattr(error, "__notes__", ())
                if not any(note.startswith("Raised at") for note in notes):
                    error.add_note(
                        f"The executor lost the task for {unit}s {numbers[0]} to {numbers[-1]}: "
                        "its worker died, or a part cannot be pickled, as a lambda cannot."
                    )
                raise
    finally:
        for future in futures:
            future.cancel()
