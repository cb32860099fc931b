"""The one way that code is compiled.

Keep a kernel and the helpers it calls in one file: Numba's cache does not notice a change to a
callee in another file.
"""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

from hmmgenome.core.kernel_cache import enable_cache

Function = TypeVar("Function", bound=Callable[..., object])

# Full fastmath assumes that no value is infinite, and -inf is how we write "impossible".
_SAFE_MATH = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Function) -> Function:
    """Compile a function on first use, cache it on disk, and run it without the GIL."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", fastmath=_SAFE_MATH)(function)
    if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        enable_cache(dispatcher)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Compile a helper into each kernel that calls it."""
    compiler = numba.njit(  # type: ignore[call-overload]
        forceinline=True,
        error_model="numpy",
        fastmath=_SAFE_MATH,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
    )
    return cast(Function, compiler(function))
