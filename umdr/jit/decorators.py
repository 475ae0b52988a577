"""The decorators for all compiled code."""

import contextlib
import gc
import uuid
from collections.abc import Callable, Iterator
from typing import Any, Protocol, TypeVar

import numpy as np
from numba import njit
from numba.core import config
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import register_pass
from numba.core.funcdesc import default_mangler
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.extending import register_jitable

from umdr.jit.caching import KernelCache, tell_once
from umdr.support import paused

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T", covariant=True)


class _Indexed(Protocol[T]):
    def __getitem__(self, index: np.uint64, /) -> T: ...


class _CompactLowering(Lower):
    """Our loops run a handful of times. Unrolled, they run slower and take twice as long to compile."""

    def pre_lower(self) -> None:
        super().pre_lower()
        self.function.attributes.add("optsize")


def _short_symbol(name: str, arguments: tuple[object, ...], **tags: object) -> str:
    """Numba spells the arguments' types out in a symbol, which for records takes pages and slows every pass.

    It also tells closures apart only by a counter, so two that were cached by different processes could collide.
    """
    return default_mangler(f"{name}.{uuid.uuid4().hex}", (), **tags)


@register_pass(mutates_CFG=True, analysis_only=False)
class _LowerCompactly(NativeLowering):
    _name = "umdr_compact_lowering"
    lowering_class = _CompactLowering

    def run_pass(self, state: Any) -> bool:
        """A function that only kernels call is optimised as a part of each, and needs no machine code of its own."""
        state.targetctx = state.targetctx.subtarget(mangler=_short_symbol)
        if not state.flags.no_cpython_wrapper:
            return super().run_pass(state)
        library = state.library = state.targetctx.codegen().create_library(state.func_id.func_qualname)
        library._optimize_final_module = lambda: None
        library._finalize_final_module = lambda: setattr(library, "_finalized", True)
        state.flags.no_compile = True
        super().run_pass(state)
        state.flags.no_compile = False
        handle = list[None]().append  # Numba knows a compiled function by a built-in one, which is never called.
        state.targetctx.insert_user_function(handle, state.cr.fndesc, [library])
        state.cr = state.cr._replace(cfunc=handle)
        return True


# They serve closures within kernels, array expressions, and inlining before LLVM, none of which we use.
_NEEDLESS_PASSES = ("inline_closure_likes", "nopython_rewrites", "inline_inlinables", "inline_overloads")


class _Compiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes = [(step, about) for step, about in pipeline.passes if step.name() not in _NEEDLESS_PASSES]
        pipeline.passes = [(_LowerCompactly if step is NativeLowering else step, about) for step, about in passes]
        pipeline.finalize()
        return [pipeline]


# Kernels never allocate, which spares them reference counting. Division follows IEEE, as in NumPy.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "pipeline_class": _Compiler}
_RARE_COLLECTIONS = 50_000, 20, 1000  # The usual ones take a tenth of the compiler's time, and free no more memory.


@contextlib.contextmanager
def _compiling() -> Iterator[None]:
    """Holds numba's lock, and sets `NUMBA_DISABLE_JIT` aside meanwhile.

    Kernels use vector types and raw addresses, which plain Python lacks. The user's own functions keep the setting.
    """
    with global_compiler_lock:
        config.reload_config()  # Or the compiler would, and bring the setting back half-way.
        setting, config.DISABLE_JIT = config.DISABLE_JIT, 0
        thresholds = gc.get_threshold()
        gc.set_threshold(*_RARE_COLLECTIONS)
        try:
            yield
        finally:
            config.DISABLE_JIT = setting
            gc.set_threshold(*thresholds)


def _off_the_clock(compile_kernel: Callable[..., Any]) -> Callable[..., Any]:
    def compile_unclocked(signature: Any) -> Any:
        with _compiling(), paused():
            return compile_kernel(signature)

    return compile_unclocked


def kernel(function: F) -> F:
    """Compile a function that Python calls. It runs without the GIL."""
    with _compiling():
        dispatcher = njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # No folder is writable.
        dispatcher._cache = KernelCache(function)
    compile_afresh = dispatcher._compiler.compile

    def compile_aloud(*signature: Any) -> Any:
        is_saved = isinstance(dispatcher._cache, KernelCache)
        when = "first use only" if is_saved else "set NUMBA_CACHE_DIR to a writable folder to do this only once"
        tell_once(f"compiling ({when})...")
        return compile_afresh(*signature)

    dispatcher._compiler.compile = compile_aloud
    dispatcher.compile = _off_the_clock(dispatcher.compile)
    return dispatcher


def inline(function: F) -> F:
    """Compile a function into each kernel that calls it. From Python it stays plain Python."""
    return register_jitable(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


def routine(function: F) -> F:
    """Like `inline`, for a function that should stay a call. A call copies `Shops`, so it must do much."""
    return register_jitable(no_cpython_wrapper=True, **_OPTIONS)(function)


@inline
def item(array: _Indexed[T], index: int) -> T:
    """`array[index]` for hot loops, without the test for a negative index."""
    return array[np.uint64(index)]


def bound(function: Any, *arguments: Any) -> Callable[..., Any]:
    """A kernel's version for these arguments' types. It skips the microseconds of checking them."""
    return function.compile(tuple(function.typeof_pyval(argument) for argument in arguments))
