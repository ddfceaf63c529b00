"""Dense eigenvalues and batched Lanczos on a device, written against CuPy's array namespace."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.resources import files
from typing import Any, Literal

import numpy as np

from spectrabc_shared.types import Floats
from spectrabc_worker.compiled.lanes import WIDTH
from spectrabc_worker.spectra.backend import Probed, Tridiagonal
from spectrabc_worker.spectra.reduction import Matrix

THREADS = 512  # Per network. It must be a multiple of the number of probes, at most 512.
SOURCE = f"#define THREADS {THREADS}\n" + files(__package__).joinpath("lanczos.cu").read_text()

# The most memory for one launch, so that the kernel's 32-bit offsets cannot overflow.
_MOST_BYTES = 2**31


class CudaBackend:
    """`xp` and `errstate` are `cupy` and `cupyx.errstate`. Any thread may call the methods."""

    kind: Literal["cpu", "cuda"] = "cuda"
    batch_edges = 1_000_000  # A network uses one thread block, so it takes many to fill a GPU.

    def __init__(self, xp: Any, errstate: Callable[..., Any], threads: int):
        self._xp, self._errstate, self.threads = xp, errstate, threads
        self._kernel = xp.RawKernel(SOURCE, "lanczos")
        self._own = threading.local()
        self._turns, self._alone = threading.Semaphore(threads), threading.Lock()
        runtime = xp.cuda.runtime
        self.name = "cuda " + runtime.getDeviceProperties(runtime.getDevice())["name"].decode()
        # It shrinks if others take memory from the device, and is measured again when it is idle.
        self._share = self._free_share()

    def eigenvalues(self, matrix: Matrix) -> Floats:
        # Allow four float32 matrices: this one, CuPy's copy, and cuSOLVER's workspace.
        if 4 * 4 * matrix.size**2 <= self._share:
            with suppress(MemoryError), self._turn():
                return self._solve(matrix)
        return self._with_whole_device(lambda: self._solve(matrix))

    def lanczos(self, batch: Sequence[Probed], blocks: int, steps: int) -> list[Tridiagonal]:
        if not batch:
            return []
        width = blocks * WIDTH
        needed = sum((8 * width + 16) * m.size + 4 * len(m.neighbours) for m, *_ in batch)
        if needed <= self._share:
            with suppress(MemoryError), self._turn():
                return self._launch(batch, width, steps)
            self._share = min(self._share, needed / 2)
        if len(batch) == 1:
            return self._with_whole_device(lambda: self._launch(batch, width, steps))
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [found for half in halves for found in self.lanczos(half, blocks, steps)]

    def _free_share(self) -> float:
        """Each thread's share of the memory that is free now."""
        return float(min(0.8 * self._xp.cuda.runtime.memGetInfo()[0] / self.threads, _MOST_BYTES))

    def _solve(self, matrix: Matrix) -> Floats:
        xp = self._xp
        rows = np.repeat(np.arange(matrix.size, dtype=np.int32), np.diff(matrix.starts))
        rows, columns, weights = map(xp.asarray, (rows, matrix.neighbours, matrix.weights))
        dense = xp.zeros((matrix.size, matrix.size), np.float32)
        dense[rows, columns] = xp.sqrt(weights[rows] * weights[columns])
        with self._errstate(linalg="raise"):  # By default, CuPy ignores the solver's errors.
            values: Floats = xp.asnumpy(xp.linalg.eigvalsh(dense)).astype(np.float64)
        return values

    def _launch(self, batch: Sequence[Probed], width: int, steps: int) -> list[Tridiagonal]:
        xp, host = self._xp, _block_diagonal(batch)
        inputs = [xp.asarray(array) for array in host]
        vectors = [xp.empty((host[0][-1], width), np.float32) for _ in range(2)]
        outputs = [xp.empty((len(batch), steps), np.float64) for _ in range(2)]
        arguments = (*inputs, *vectors, *outputs, np.int32(width), np.int32(steps))
        self._kernel((len(batch),), (THREADS,), arguments)
        return [Tridiagonal(*pair) for pair in zip(*map(xp.asnumpy, outputs), strict=True)]

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._turns, self._stream():
            yield

    def _with_whole_device[T](self, work: Callable[[], T]) -> T:
        """Run `work` alone on the device, after freeing the memory that other threads cached."""
        with self._alone:
            for _ in range(self.threads):
                self._turns.acquire()
            try:
                self._xp.get_default_memory_pool().free_all_blocks()
                self._share = self._free_share()
                with self._stream():
                    return work()
            finally:
                self._turns.release(self.threads)

    def _stream(self) -> Any:
        """A stream for each thread, so that their work overlaps."""
        if not hasattr(self._own, "stream"):
            self._own.stream = self._xp.cuda.Stream(non_blocking=True)
        return self._own.stream


def _block_diagonal(batch: Sequence[Probed]) -> list[Any]:
    """Pack a batch into one block-diagonal matrix: the CUDA kernel's first six arguments."""
    matrices = [each.matrix for each in batch]
    first_row = np.cumsum([0, *(matrix.size for matrix in matrices)], dtype=np.int32)
    degrees = [np.zeros(1, np.int32), *(np.diff(matrix.starts) for matrix in matrices)]
    return [
        first_row,
        np.cumsum(np.concatenate(degrees), dtype=np.int32),
        np.concatenate([m.neighbours + row for m, row in zip(matrices, first_row, strict=False)]),
        np.concatenate([matrix.weights for matrix in matrices]),
        np.concatenate([each.probes for each in batch]),
        np.concatenate([each.signs for each in batch]),
    ]
