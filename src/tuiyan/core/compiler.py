"""Everything that reaches into Numba. None of it changes a setting that the user's own Numba code sees."""

import functools
import hashlib
import pickle
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from types import CellType, FunctionType
from typing import Any

import numba
from numba.core import compiler, errors, imputils, lowering, serialize, typed_passes, types
from numba.core.caching import NullCache
from numba.core.compiler_machinery import register_pass
from numba.core.runtime import rtsys
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import lower_builtin

from tuiyan.core import intrinsics, primitives
from tuiyan.core.errors import InputError
from tuiyan.core.fingerprint import fingerprint, is_helper, names_used
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.core.storage import load_cached, save_cached

# Without reference counting, passing an array costs nothing; the price is that callers allocate.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compile_kernel(function: Any) -> Callable[..., Any]:
    dispatcher = numba.njit(_with_compiled_helpers(function), nogil=True, **OPTIONS)
    dispatcher._cache = _DiskCache(function)

    @functools.wraps(function)
    def kernel(*arguments: Any) -> Any:
        try:
            return dispatcher(*arguments)
        except (errors.NumbaError, errors.UnsupportedBytecodeError) as error:
            cause = _root_cause(error)
            raise InputError(say("A @native class cannot be compiled: {cause}", cause=cause)) from error

    return kernel


def _root_cause(error: Exception) -> str:
    """Numba reports a failure once for each call on the way to it; the innermost names the user's line."""
    lines = [line.strip() for line in str(error).splitlines()]
    place = next((line for line in lines if line.startswith('File "')), "")
    noise = ("Failed in ", "- Resolution failure", "During:", "File ")
    cause = next((line for line in lines if line and not line.startswith(noise)), type(error).__name__)
    return f"{cause} {place.rstrip(':')}".strip()


def _with_compiled_helpers(function: FunctionType) -> FunctionType:
    """A copy of `function` in which each helper that it calls is a compiled one."""
    used = {name: function.__globals__[name] for name in names_used(function) if name in function.__globals__}
    scope = function.__globals__ | {name: _compiled_twin(value) for name, value in used.items()}
    scope["__name__"] = __name__  # Loading cached code imports this module, which the user's may not allow.
    cells = tuple(CellType(_compiled_twin(cell.cell_contents)) for cell in function.__closure__ or ())
    twin = FunctionType(function.__code__, scope, function.__name__, function.__defaults__, cells)
    twin.__qualname__ = function.__qualname__
    return twin


def _compiled_twin(value: Any) -> Any:
    if not is_helper(value):
        return value
    if value.__module__ == primitives.__name__:
        return getattr(intrinsics, value.__name__)
    if value.__name__ in names_used(value) and value.__globals__.get(value.__name__) is value:
        raise errors.UnsupportedError(f"{value.__name__} is recursive; use a loop.")
    return _inlined(value, fingerprint([value]))


@functools.cache
def _inlined(function: FunctionType, _version: str) -> Any:
    options = {"forceinline": True, "no_cpython_wrapper": True, "pipeline_class": _InliningPipeline}
    return numba.njit(_with_compiled_helpers(function), **options, **OPTIONS)


@infer_getattr
class _NativeMethods(AttributeTemplate):
    """Lets compiled code call the methods of the class that a named tuple was packed from."""

    key = types.BaseNamedTuple

    def generic_resolve(self, owner: Any, name: str) -> Any:
        method = getattr(owner.instance_class, "__methods__", {}).get(name)
        return types.BoundFunction(_method_template(owner, method), owner) if method else None


@functools.cache
def _method_template(owner: Any, method: FunctionType) -> type:
    target = types.Dispatcher(_compiled_twin(method))

    class MethodCall(AbstractTemplate):
        key = (owner, method.__name__)

        def generic(self, arguments: tuple, keywords: dict) -> Any:
            return target.get_call_type(self.context, (owner, *arguments), keywords).as_method()

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call = context.get_function(target, signature)
        context.add_linking_libs(getattr(call, "libs", ()))
        return imputils.impl_ret_new_ref(context, builder, signature.return_type, call(builder, arguments))

    lower_builtin(MethodCall.key, types.VarArg(types.Any))(lower)
    return MethodCall


class _InliningLower(lowering.Lower):
    """`forceinline` misses the body of a generator, which would leave a call for every successor."""

    def setup_function(self, description: Any) -> None:
        super().setup_function(description)
        self.function.attributes.add("alwaysinline")


@register_pass(mutates_CFG=True, analysis_only=False)
class _InliningLowering(typed_passes.NativeLowering):
    _name = "tuiyan_inlining_lowering"
    lowering_class = _InliningLower


@register_pass(mutates_CFG=True, analysis_only=False)
class _InferenceAllowingViews(typed_passes.NopythonTypeInference):
    """Numba lets a function return a slice only if references are counted. Here the caller owns every array."""

    _name = "tuiyan_inference_allowing_views"

    def run_pass(self, state: Any) -> Any:
        context, state.targetctx = state.targetctx, state.targetctx.subtarget(enable_nrt=True)
        try:
            return super().run_pass(state)
        finally:
            state.targetctx = context


class _InliningPipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        ours = {
            typed_passes.NativeLowering: _InliningLowering,
            typed_passes.NopythonTypeInference: _InferenceAllowingViews,
        }
        manager.passes = [(ours.get(step, step), description) for step, description in manager.passes]
        return [manager]


class _DiskCache(NullCache):
    """One checksummed file for each kernel and signature, named by all that decides its contents.

    With no index to share, processes that start together cannot confuse each other.
    """

    def __init__(self, function: FunctionType) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        stored = load_cached(self._file_name(signature, context))
        if stored is None:
            report(say("Compiling (only the first time)"))
            return None
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *pickle.loads(stored))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            warnings.warn(f"{self._function.__name__} reads a large global array: not cached", stacklevel=1)
            return
        save_cached(self._file_name(signature, result.target_context), serialize.dumps(result._reduce()))

    def _file_name(self, signature: Any, context: Any) -> str:
        machine = (numba.__version__, sys.version, context.codegen().magic_tuple(), numba.config.BOUNDSCHECK)
        key = fingerprint([self._function], str(signature), repr(machine), _own_source())
        return f"{self._function.__name__}-{key}.code"


@functools.cache
def _own_source() -> str:
    return hashlib.sha256(Path(__file__).read_bytes() + Path(intrinsics.__file__).read_bytes()).hexdigest()
