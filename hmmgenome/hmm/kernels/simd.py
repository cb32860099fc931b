"""Eight floats as one value inside kernels, with `+`, `-`, `*` and `/`.

Numba vectorises only long loops, and the loops over states are short. LLVM maps these vectors onto
whatever the processor has. Each function's Python body defines what its compiled form does.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 8

Vector = np.ndarray
Function = TypeVar("Function", bound=Callable[..., object])

_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_CACHE_LINE = 64


class _VectorType(types.Type):
    pass


_VECTOR = _VectorType("Vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


def padded(count: int) -> int:
    """Round up to a whole number of vectors."""
    return -(-count // LANES) * LANES


def aligned(size: int) -> np.ndarray:
    """Return uninitialised floats whose vectors do not straddle cache lines."""
    spare = np.empty(size + LANES)
    skip = -spare.__array_interface__["data"][0] % _CACHE_LINE // spare.itemsize
    return spare[skip : skip + size]


class _Emitter:
    """Writes the LLVM instructions for one call."""

    def __init__(self, context: Any, builder: Any, signature: Any) -> None:
        self.context, self.builder, self.types = context, builder, signature.args

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, arguments)

    def spread(self, value: Any) -> Any:
        blank = ir.VectorType(value.type, LANES)(ir.Undefined)
        first = self.builder.insert_element(blank, value, _INT32(0))
        return self.builder.shuffle_vector(first, blank, ir.VectorType(_INT32, LANES)(None))

    def first_lanes(self, count: Any) -> Any:
        lanes = ir.VectorType(_INT64, LANES)(list(range(LANES)))
        return self.builder.icmp_signed("<", lanes, self.spread(count))

    def address(self, array: Any, at: Any, count: Any = None, element: Any = None) -> Any:
        """Point at a vector of the flattened array, honouring Numba's bounds-check setting."""
        builder = self.builder
        view = self.context.make_array(self.types[0])(self.context, builder, array)
        if self.context.enable_boundscheck:
            used = _INT64(LANES)
            if count is not None:
                used = builder.select(builder.icmp_signed("<", count, used), count, used)
            for index in (at, builder.add(at, builder.sub(used, _INT64(1)))):
                cgutils.do_boundscheck(self.context, builder, index, view.nitems)
        return builder.bitcast(builder.gep(view.data, [at]), (element or _DOUBLES).as_pointer())

    def load(self, array: Any, at: Any) -> Any:
        return self.builder.load(self.address(array, at), align=8, typ=_DOUBLES)

    def load_some(self, array: Any, at: Any, count: Any) -> Any:
        arguments = self.address(array, at, count), _INT32(8), self.first_lanes(count)
        return self.call("llvm.masked.load.v8f64.p0", _DOUBLES, *arguments, _DOUBLES(None))

    def store(self, array: Any, at: Any, vector: Any) -> None:
        if isinstance(self.types[0].dtype, types.Integer):
            integers = ir.VectorType(ir.IntType(self.types[0].dtype.bitwidth), LANES)
            vector = self.builder.fptosi(vector, integers)
        self.builder.store(vector, self.address(array, at, element=vector.type), align=1)

    def store_some(self, array: Any, at: Any, count: Any, vector: Any) -> None:
        arguments = self.address(array, at, count), _INT32(8), self.first_lanes(count)
        self.call("llvm.masked.store.v8f64.p0", ir.VoidType(), vector, *arguments)

    def where_greater(self, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(">", left, right), then, otherwise)

    def any_greater(self, left: Any, right: Any) -> Any:
        flags = self.builder.bitcast(self.builder.fcmp_ordered(">", left, right), ir.IntType(LANES))
        return self.builder.icmp_unsigned("!=", flags, flags.type(0))

    def maximum(self, left: Any, right: Any) -> Any:
        return self.where_greater(left, right, left, right)

    def largest(self, vector: Any) -> Any:
        return self.call("llvm.vector.reduce.fmax.v8f64", _DOUBLES.element, vector)

    def add(self, left: Any, right: Any) -> Any:
        return self.builder.fadd(left, right)

    def sub(self, left: Any, right: Any) -> Any:
        return self.builder.fsub(left, right)

    def mul(self, left: Any, right: Any) -> Any:
        return self.builder.fmul(left, right)

    def truediv(self, left: Any, right: Any) -> Any:
        return self.builder.fdiv(left, right)


def _compiled(result: Any, *parameters: Any) -> Callable[[Function], Function]:
    """Compile calls of a function with the emitter's method of the same name."""

    def register(function: Function) -> Function:
        def infer(*arguments: Any) -> Any:
            given = [types.Array if isinstance(a, types.Array) else a for a in arguments]
            vectors_match = [a == _VECTOR for a in given] == [p == _VECTOR for p in parameters]
            if not vectors_match:
                return None
            pairs = zip(arguments, parameters, strict=True)
            return result(*(a if p is types.Array else p for a, p in pairs))

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            value = getattr(_Emitter(context, builder, signature), function.__name__)(*arguments)
            return context.get_dummy_value() if value is None else value

        infer.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
        type_callable(function)(lambda _: infer)
        lower_builtin(function, *parameters)(emit)
        return function

    return register


for _operator in (operator.add, operator.sub, operator.mul, operator.truediv):
    _compiled(_VECTOR, _VECTOR, _VECTOR)(_operator)


@_compiled(_VECTOR, types.float64)
def spread(value: float) -> Vector:
    return np.full(LANES, float(value))


@_compiled(_VECTOR, types.Array, types.int64)
def load(array: np.ndarray, at: int) -> Vector:
    return array.ravel()[at : at + LANES].copy()


@_compiled(_VECTOR, types.Array, types.int64, types.int64)
def load_some(array: np.ndarray, at: int, count: int) -> Vector:
    """Load at most `count` values, with zeros after them."""
    return np.append(array.ravel()[at : at + count], np.zeros(LANES))[:LANES]


@_compiled(types.none, types.Array, types.int64, _VECTOR)
def store(array: np.ndarray, at: int, vector: Vector) -> None:
    array.ravel()[at : at + LANES] = vector


@_compiled(types.none, types.Array, types.int64, types.int64, _VECTOR)
def store_some(array: np.ndarray, at: int, count: int, vector: Vector) -> None:
    array.ravel()[at : at + min(count, LANES)] = vector[:count]


@_compiled(_VECTOR, _VECTOR, _VECTOR, _VECTOR, _VECTOR)
def where_greater(left: Vector, right: Vector, then: Vector, otherwise: Vector) -> Vector:
    return np.where(left > right, then, otherwise)


@_compiled(types.boolean, _VECTOR, _VECTOR)
def any_greater(left: Vector, right: Vector) -> bool:
    return bool((left > right).any())


@_compiled(_VECTOR, _VECTOR, _VECTOR)
def maximum(left: Vector, right: Vector) -> Vector:
    return np.maximum(left, right)


@_compiled(types.float64, _VECTOR)
def largest(vector: Vector) -> float:
    return float(vector.max())
