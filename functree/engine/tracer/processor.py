"""The processor that the loops are compiled for."""

from typing import Any

import llvmlite.binding as llvm
from numba import config

from functree.engine.layout import MOST_LANES


def processor(optimised: bool) -> Any:
    """The processor that numba compiles for, which is this one unless its settings say not."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=config.CPU_NAME or llvm.get_host_cpu_name(),
        features=_features(),
        opt=2 if optimised else 0,
        jit=True,
    )


def _features() -> str:
    """The sets of instructions that the code may use."""
    if config.CPU_FEATURES is not None:
        return str(config.CPU_FEATURES)
    host = llvm.get_host_cpu_features()
    if host.get("avx") and not config.ENABLE_AVX:
        # This must come last, or a feature that builds on AVX, such as FMA, would turn it on again.
        return f"{host.flatten()},-avx"
    return str(host.flatten())


def _has_wide_vectors() -> bool:
    features = _features().split(",")
    return "+avx512f" in features and "-avx" not in features


LANES = MOST_LANES if _has_wide_vectors() else 4
"""The number of candidates that a loop scores at a time. No score depends on it."""
