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
LANE_NUMBERS = np.arange(LANES, dtype=float)

Vector = np.ndarray
Matrix = tuple[Vector, ...]
Function = TypeVar("Function", bound=Callable[..., object])

_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
# Flags of our own keep Numba's off: reassociation would chain sums that are written to overlap.
_FLAGS = ("contract",)


class _VectorType(types.Type):
    pass


_VECTOR = _VectorType("Vector")
_MATRIX = types.UniTuple(_VECTOR, LANES)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


def padded(count: int) -> int:
    """Round up to a whole number of vectors."""
    return -(-count // LANES) * LANES


class _Emitter:
    """Writes the LLVM instructions for one call."""

    def __init__(self, context: Any, builder: Any, signature: Any) -> None:
        self.context, self.builder, self.types = context, builder, signature.args

    def call(self, name: str, result: Any, *arguments: Any, flags: tuple[str, ...] = ()) -> Any:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, arguments, fastmath=flags)

    def spread(self, value: Any) -> Any:
        blank = ir.VectorType(value.type, LANES)(ir.Undefined)
        first = self.builder.insert_element(blank, value, _INT32(0))
        return self.builder.shuffle_vector(first, blank, ir.VectorType(_INT32, LANES)(None))

    def spread_lane(self, vector: Any, lane: Any) -> Any:
        return self.spread(self.builder.extract_element(vector, lane))

    def spread_in_pairs(self, vector: Any, lane: Any) -> Any:
        even, odd = (
            self.builder.shuffle_vector(
                vector, vector, ir.VectorType(_INT32, LANES)([n & ~1 | bit for n in range(LANES)])
            )
            for bit in (0, 1)
        )
        return self.builder.select(self.builder.trunc(lane, ir.IntType(1)), odd, even)

    def swap_pairs(self, vector: Any) -> Any:
        partners = ir.VectorType(_INT32, LANES)([n ^ 1 for n in range(LANES)])
        return self.builder.shuffle_vector(vector, vector, partners)

    def spread_integer(self, value: Any) -> Any:
        return self.builder.bitcast(self.spread(value), _DOUBLES)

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

    def load_matrix(self, array: Any) -> Any:
        rows = [self.load(array, _INT64(row * LANES)) for row in range(LANES)]
        return cgutils.pack_array(self.builder, rows)

    def load_columns(self, array: Any, offsets: Any, first: Any, at: Any) -> Any:
        builder = self.builder
        view = self.context.make_array(self.types[1])(self.context, builder, offsets)
        places = [builder.gep(view.data, [builder.add(first, _INT64(n))]) for n in range(LANES)]
        rows = [self.load(array, builder.add(builder.load(place), at)) for place in places]
        # Transpose by swapping the off-diagonal parts of ever larger squares.
        for size in 1, 2, 4:
            low = [lane + LANES - size if lane & size else lane for lane in range(LANES)]
            masks = [ir.VectorType(_INT32, LANES)([n + up for n in low]) for up in (0, size)]
            rows = [
                builder.shuffle_vector(rows[n & ~size], rows[n | size], masks[bool(n & size)])
                for n in range(LANES)
            ]
        return cgutils.pack_array(builder, rows)

    def store_matrix(self, array: Any, at: Any, stride: Any, matrix: Any) -> None:
        for n, row in enumerate(cgutils.unpack_tuple(self.builder, matrix)):
            self.store(array, self.builder.add(at, self.builder.mul(stride, _INT64(n))), row)

    def load_some(self, array: Any, at: Any, count: Any) -> Any:
        arguments = self.address(array, at, count), _INT32(8), self.first_lanes(count)
        return self.call("llvm.masked.load.v8f64.p0", _DOUBLES, *arguments, _DOUBLES(None))

    def store(self, array: Any, at: Any, vector: Any) -> None:
        element = self.context.get_data_type(self.types[0].dtype)
        if isinstance(element, ir.IntType):
            integers = self.builder.bitcast(vector, ir.VectorType(_INT64, LANES))
            vector = self.builder.trunc(integers, ir.VectorType(element, LANES))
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
        return self.call("llvm.vector.reduce.fmax.v8f64", _DOUBLES.element, vector, flags=("nnan",))

    def add(self, left: Any, right: Any) -> Any:
        return self.builder.fadd(left, right, flags=_FLAGS)

    def sub(self, left: Any, right: Any) -> Any:
        return self.builder.fsub(left, right, flags=_FLAGS)

    def mul(self, left: Any, right: Any) -> Any:
        return self.builder.fmul(left, right, flags=_FLAGS)

    def truediv(self, left: Any, right: Any) -> Any:
        return self.builder.fdiv(left, right, flags=_FLAGS)


def _compiled(result: Any, *parameters: Any) -> Callable[[Function], Function]:
    """Compile calls of a function with the emitter's method of the same name."""

    def register(function: Function) -> Function:
        def infer(*arguments: Any) -> Any:
            if [a == _VECTOR for a in arguments] != [p == _VECTOR for p in parameters]:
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


@_compiled(_VECTOR, _VECTOR, types.int64)
def spread_lane(vector: Vector, lane: int) -> Vector:
    """One instruction where `lane` is a constant."""
    return np.full(LANES, vector[lane])


@_compiled(_VECTOR, _VECTOR, types.int64)
def spread_in_pairs(vector: Vector, lane: int) -> Vector:
    """As `spread_lane` for the first two lanes, and quicker: no value moves far."""
    return np.repeat(vector[lane::2], 2)


@_compiled(_VECTOR, _VECTOR)
def swap_pairs(vector: Vector) -> Vector:
    return vector.reshape(-1, 2)[:, ::-1].ravel()


@_compiled(_VECTOR, types.int64)
def spread_integer(value: int) -> Vector:
    """Return a vector only to be chosen by `where_greater` and stored in an array of integers."""
    return np.full(LANES, value)


@_compiled(_VECTOR, types.Array, types.int64)
def load(array: np.ndarray, at: int) -> Vector:
    return array.ravel()[at : at + LANES].copy()


@_compiled(_MATRIX, types.Array)
def load_matrix(array: np.ndarray) -> Matrix:
    """Load the first eight vectors, to be kept in registers."""
    return tuple(array.ravel()[: LANES * LANES].reshape(LANES, LANES))


@_compiled(_MATRIX, types.Array, types.Array, types.int64, types.int64)
def load_columns(array: np.ndarray, offsets: np.ndarray, first: int, at: int) -> Matrix:
    """Load a vector from `at` beyond each of eight offsets from `first` on, and transpose them."""
    rows = [load(array, offset + at) for offset in load(offsets, first)]
    return tuple(np.transpose(rows))


@_compiled(types.none, types.Array, types.int64, types.int64, _MATRIX)
def store_matrix(array: np.ndarray, at: int, stride: int, matrix: Matrix) -> None:
    for number, vector in enumerate(matrix):
        store(array, at + number * stride, vector)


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
