"""`@kernel`: numba's `njit`, quick to call and to compile, with a cache on disk that is never stale.

numba compiles a kernel's globals and callees into it, but checks its cache against the kernel's own file
only. Here a cached kernel is named after all that went into it, so a change recompiles what it reaches.
"""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from enum import EnumMeta
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, overload

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.registry import CPUDispatcher
from numba.core.runtime.nrt import rtsys
from numba.core.sigutils import normalize_signature

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}
"""Their versions stand for their contents."""


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(*, allocates: bool = False, inline: str = "never") -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, *, allocates: bool = False, inline: str = "never") -> Any:
    """Compile a function at its first call. With nowhere to cache, every run does.

    Only a kernel that `allocates` may make arrays, since it pays for counting the references to all of its
    own. A division by zero gives what NumPy's does.
    """
    if function is None:
        return partial(kernel, allocates=allocates, inline=inline)
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    return _Kernel(function, _OPTIONS | {"_nrt": allocates, "inline": inline})


class _Kernel(CPUDispatcher):
    """Other kernels call a twin of it that Python cannot, which takes half as long to compile."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, {}, options)
        self._twin: Any = CPUDispatcher(function, {}, options | {"no_cpython_wrapper": True})
        self.twin_content = ""
        """The digest of what went into the twin, which a later change of a global does not reach."""
        with suppress(RuntimeError):
            self._cache = _Cache(self)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """numba would compile the twin again for each constant that it is called with."""
        self.twin_content = self.twin_content or _digest_of_kernel(self)
        return self._twin.get_call_template(tuple(map(numba.types.unliteral, args)), kws)

    def get_overload(self, sig: Any) -> Any:
        return self._twin.get_overload(sig)


class _Cache(FunctionCache):
    """A file for each signature and content, so that processes which compile at once cannot mix theirs up."""

    def __init__(self, compiled: Any) -> None:
        super().__init__(compiled.py_func)
        self._compiled = compiled
        self._content = ""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        self._content = _digest_of_kernel(self._compiled)
        self._select(sig, target_context.codegen())
        # This is all that cached code needs. numba's own method loads the whole compiler: 24 MB and 0.25 s.
        rtsys.initialize(target_context)
        with suppress(OSError):
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        variant = self._select(sig, data.codegen)
        with suppress(OSError):
            for outdated in Path(self.cache_path).glob(f"{variant}-*.nb[ic]"):
                if self._content not in outdated.name:
                    outdated.unlink(missing_ok=True)
            super().save_overload(sig, data)

    def _select(self, signature: Any, codegen: Any) -> str:
        """Use the file of this signature and the present content. Returns its name without the content."""
        function = self._compiled.py_func
        arguments, _ = normalize_signature(signature)
        platform = (sys.version, numba.__version__, np.__version__, codegen.magic_tuple())
        identity = (function.__qualname__, _describe(tuple(arguments), (), ()), platform)
        variant = f"{function.__module__}.{function.__name__}-{_digest(identity)}"
        name = f"{variant}-{self._content}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, name)
        return variant


def _digest_of_kernel(compiled: Any, within: tuple[object, ...] = ()) -> str:
    return _digest((sorted(compiled.targetoptions.items()), _describe(compiled.py_func, (), within)))


def _describe(value: Any, names: tuple[str, ...], within: tuple[object, ...]) -> object:
    """All that numba may compile in of `value`, with the same `repr` in every process.

    `names` are the globals and attributes that the code mentions; `within` is the path that led here.
    """
    if any(value is outer for outer in within):
        return "recursion"
    if isinstance(value, CPUDispatcher):
        return getattr(value, "twin_content", "") or _digest_of_kernel(value, within)
    parts: Any
    if isinstance(value, FunctionType) and not _is_library(value.__module__):
        names = _names(value.__code__)
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        parts = [value.__code__, value.__defaults__, *cells, *_named(value.__globals__, names)]
    elif isinstance(value, CodeType):
        parts = [value.co_code, value.co_names, value.co_varnames, *value.co_consts]
    elif isinstance(value, ModuleType):
        parts = [value.__name__, *(() if _is_library(value.__name__) else _named(vars(value), names))]
    elif isinstance(value, np.ndarray | np.generic):
        parts = [value.dtype, value.shape, value.tobytes()]
    elif isinstance(value, tuple | numba.types.BaseTuple):
        parts = [getattr(value, "instance_class", type(value)), *value]  # type: ignore[misc]
    elif isinstance(value, frozenset):
        parts = sorted(value, key=repr)
    elif isinstance(value, EnumMeta):
        parts = [*value]
    elif hasattr(value, "__qualname__"):
        fields = (getattr(value, "_fields", None), getattr(value, "_field_defaults", None))
        parts = [getattr(value, "__module__", None), value.__qualname__, *fields]
    else:
        return repr(value)
    return [_describe(part, names, (*within, value)) for part in parts]


def _names(code: CodeType) -> tuple[str, ...]:
    inner = (
        name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant)
    )
    return (*code.co_names, *inner)


def _named(namespace: dict[str, Any], names: tuple[str, ...]) -> list[object]:
    return [namespace[name] for name in names if name in namespace]


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


def _digest(description: object) -> str:
    return hashlib.sha256(repr(description).encode()).hexdigest()[:16]
