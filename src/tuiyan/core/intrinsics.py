"""The compiled versions of `primitives.py`, under the same names."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, errors
from numba.extending import intrinsic as _intrinsic

from tuiyan.core.primitives import BLOCK, LANES

intrinsic: Callable[[Callable[..., Any]], Any] = _intrinsic
WORD, DOUBLE = ir.IntType(64), ir.DoubleType()
FLOATS, FAST = ir.VectorType(ir.FloatType(), LANES), ("contract",)


def _shape(kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        return [_shape(item) for item in kind]
    if not isinstance(kind, types.Integer | types.Boolean):
        raise errors.TypingError(f"a state must be an integer or a tuple of integers, not {kind}.")
    return None


def _words(context: Any, builder: Any, value: Any, kind: Any) -> list[Any]:
    """An integer, or a tuple of integers, as 64-bit words."""
    if isinstance(kind, types.BaseTuple):
        items = zip(cgutils.unpack_tuple(builder, value), kind, strict=True)
        return [word for item, item_kind in items for word in _words(context, builder, item, item_kind)]
    return [context.cast(builder, value, kind, types.int64)]


def _address(context: Any, builder: Any, array: Any, kind: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


def _row_addresses(context: Any, builder: Any, signature: Any, arguments: Any, width: int) -> list[Any]:
    kind, index = signature.args[0], arguments[1]
    rows = context.make_array(kind)(context, builder, arguments[0])
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, builder.extract_value(rows.shape, 0))
    first = builder.gep(rows.data, [builder.mul(index, WORD(width))])
    return [builder.gep(first, [WORD(column)]) for column in range(width)]


@intrinsic
def unsigned(_: Any, index: Any) -> Any:
    # The result stays signed: arithmetic that mixes signed with unsigned would give floats.
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if not context.enable_boundscheck:
            builder.assume(builder.icmp_signed(">=", arguments[0], WORD(0)))
        return arguments[0]

    return types.int64(types.int64), generate


@intrinsic
def trailing_zeros(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(context.cast(builder, arguments[0], bits, types.int64), cgutils.true_bit)

    return types.int64(bits), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, arguments[0], array, arguments[1]), cgutils.voidptr_t)
        flag = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, flag(0), flag(3), flag(1)])  # To read; keep close; data.
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


@intrinsic
def read_row(_: Any, rows: Any, index: Any, like: Any) -> Any:
    def rebuild(context: Any, builder: Any, kind: Any, addresses: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return context.make_tuple(builder, kind, [rebuild(context, builder, k, addresses) for k in kind])
        return context.cast(builder, builder.load(next(addresses)), types.int64, kind)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        width = len(_words(context, builder, arguments[2], like))
        return rebuild(context, builder, like, iter(_row_addresses(context, builder, signature, arguments, width)))

    return like(rows, types.int64, like), generate


@intrinsic
def write_row(_: Any, rows: Any, index: Any, state: Any, like: Any) -> Any:
    if _shape(state) != _shape(like):
        raise errors.TypingError(f"every state must have the shape of the start, {like}, but one is {state}.")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = _words(context, builder, arguments[2], state)
        addresses = _row_addresses(context, builder, signature, arguments, len(words))
        for word, address in zip(words, addresses, strict=True):
            builder.store(word, address)
        return context.get_dummy_value()

    return types.none(rows, types.int64, state, like), generate


@intrinsic
def scramble(_: Any, state: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mixed = WORD(0)
        for word in [*_words(context, builder, arguments[0], state), WORD(1)]:
            mixed = builder.mul(builder.xor(mixed, word), WORD(0x9E3779B97F4A7C15 - 2**64))
            mixed = builder.xor(mixed, builder.lshr(mixed, WORD(32)))
        return builder.and_(mixed, WORD(2**62 - 1))

    return types.int64(state), generate


@intrinsic
def divide(_: Any, number: Any, divisor: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        narrow = [builder.trunc(argument, ir.IntType(32)) for argument in arguments]
        parts = [builder.zext(operation(*narrow), WORD) for operation in (builder.udiv, builder.urem)]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(types.int64, 2)(types.int64, types.int64), generate


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@intrinsic
def shifted(_: Any, bits: Any, places: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits, places = arguments
        is_left = builder.icmp_signed(">=", places, WORD(0))
        return builder.select(is_left, builder.shl(bits, places), builder.lshr(bits, builder.neg(places)))

    return types.int64(types.int64, types.int64), generate


def _on_stack(context: Any, builder: Any, numbers: Any, index: Any) -> tuple[Any, Any]:
    """The addresses of a copy of a tuple, and of one item in it."""
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, WORD(numbers.type.count))
    copy = cgutils.alloca_once_value(builder, numbers)
    return copy, builder.gep(copy, [WORD(0), index], inbounds=True)


@intrinsic
def item(_: Any, numbers: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_on_stack(context, builder, *arguments)[1])

    return numbers.dtype(numbers, types.int64), generate


@intrinsic
def replaced(_: Any, numbers: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        copy, place = _on_stack(context, builder, *arguments[:2])
        builder.store(arguments[2], place)
        return builder.load(copy)

    return numbers(numbers, types.int64, numbers.dtype), generate


@intrinsic
def add_pair(_: Any, array: Any, index: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if context.enable_boundscheck:
            size = context.make_array(array)(context, builder, arguments[0]).nitems
            cgutils.do_boundscheck(context, builder, arguments[1], builder.sub(size, WORD(1)))
        kind = ir.VectorType(arguments[2].type, 2)
        address = builder.bitcast(_address(context, builder, arguments[0], array, arguments[1]), kind.as_pointer())
        pair = kind(ir.Undefined)
        for lane in range(2):
            pair = builder.insert_element(pair, arguments[2 + lane], ir.IntType(32)(lane))
        add = builder.fadd if isinstance(array.dtype, types.Float) else builder.add
        builder.store(add(builder.load(address, align=4, typ=kind), pair), address, align=4)
        return context.get_dummy_value()

    return types.none(array, types.int64, array.dtype, array.dtype), generate


@intrinsic
def float_bits(_: Any, number: Any) -> Any:
    return types.int64(types.float64), lambda context, builder, signature, given: builder.bitcast(given[0], WORD)


@intrinsic
def from_bits(_: Any, bits: Any) -> Any:
    return types.float64(types.int64), lambda context, builder, signature, given: builder.bitcast(given[0], DOUBLE)


@intrinsic
def nearest(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fptosi(builder.call(builder.module.declare_intrinsic("llvm.rint", [DOUBLE]), arguments), WORD)

    return types.int64(types.float64), generate


@intrinsic
def atomic_add(_: Any, array: Any, index: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, arguments[0], array, arguments[1])
        return builder.atomic_rmw("add", address, arguments[2], "seq_cst")

    return types.int64(array, types.int64, types.int64), generate


@intrinsic
def atomic_read(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_address(context, builder, arguments[0], array, arguments[1]), "acquire", 8)

    return types.int64(array, types.int64), generate


@intrinsic
def atomic_write(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store_atomic(arguments[2], _address(context, builder, arguments[0], array, arguments[1]), "release", 8)
        return context.get_dummy_value()

    return types.none(array, types.int64, types.int64), generate


@intrinsic
def in_any_order(_: Any, total: Any, term: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(*arguments, flags=("reassoc", "nsz"))

    return types.float64(types.float64, types.float64), generate


@intrinsic
def multiply_add(_: Any, number: Any, factor: Any, term: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.and_(builder.add(builder.mul(*arguments[:2]), arguments[2]), WORD(2**63 - 1))

    return types.int64(types.int64, types.int64, types.int64), generate


@contextlib.contextmanager
def _along_rows(context: Any, builder: Any, *rows: tuple[Any, Any, Any]) -> Iterator[list[Any]]:
    """A loop over the rows, each given as a type, a matrix and an index. It yields the address of LANES of each."""
    firsts = []
    for kind, value, index in rows:
        matrix = context.make_array(kind)(context, builder, value)
        height, width = cgutils.unpack_tuple(builder, matrix.shape)
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, index, height)
        firsts.append(builder.gep(matrix.data, [builder.mul(index, width)]))
    with cgutils.for_range_slice(builder, WORD(0), width, WORD(LANES)) as (column, _):
        yield [builder.bitcast(builder.gep(first, [column]), FLOATS.as_pointer()) for first in firsts]


def _lanes(builder: Any, address: Any) -> Any:
    return builder.load(address, align=4, typ=FLOATS)


def _picked(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))


@intrinsic
def dot_rows(_: Any, left: Any, row: Any, right: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        sums = cgutils.alloca_once_value(builder, FLOATS(None))
        with _along_rows(context, builder, (left, *given[:2]), (right, *given[2:])) as (a, b):
            product = builder.fmul(_lanes(builder, a), _lanes(builder, b), flags=FAST)
            builder.store(builder.fadd(builder.load(sums), product, flags=FAST), sums)
        total = builder.load(sums)
        while half := total.type.count // 2:
            total = builder.fadd(_picked(builder, total, range(half)), _picked(builder, total, range(half, 2 * half)))
        return builder.extract_element(total, WORD(0))

    return types.float32(left, types.int64, right, types.int64), generate


def _row_update(is_added: bool) -> Any:
    def typed(_: Any, target: Any, row: Any, factor: Any, source: Any, other: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            factors = _picked(builder, builder.insert_element(FLOATS(None), given[2], WORD(0)), [0] * LANES)
            with _along_rows(context, builder, (target, *given[:2]), (source, *given[3:])) as (a, b):
                value = builder.fmul(factors, _lanes(builder, b), flags=FAST)
                builder.store(builder.fadd(_lanes(builder, a), value, flags=FAST) if is_added else value, a, align=4)
            return context.get_dummy_value()

        return types.none(target, types.int64, types.float32, source, types.int64), generate

    return intrinsic(typed)


add_row, scale_row = _row_update(True), _row_update(False)


@intrinsic
def weighted_sum(_: Any, target: Any, count: Any, source: Any, places: Any, weights: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        into, out_of, starts, factors = (
            context.make_array(signature.args[n])(context, builder, given[n]) for n in (0, 2, 3, 4)
        )
        block = ir.VectorType(context.get_value_type(target.dtype), BLOCK)
        sums = cgutils.alloca_once(builder, block)

        def block_at(array: Any, index: Any) -> Any:
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, builder.add(index, WORD(BLOCK - 1)), array.nitems)
            return builder.bitcast(builder.gep(array.data, [index]), block.as_pointer())

        with cgutils.for_range_slice(builder, WORD(0), given[1], WORD(BLOCK)) as (x, _):
            builder.store(block(None), sums)
            with cgutils.for_range(builder, factors.nitems) as term:
                place, weight = (builder.load(builder.gep(each.data, [term.index])) for each in (starts, factors))
                spread = _picked(builder, builder.insert_element(block(None), weight, WORD(0)), [0] * BLOCK)
                run = builder.load(block_at(out_of, builder.add(place, x)), align=4, typ=block)
                builder.store(builder.fadd(builder.load(sums), builder.fmul(spread, run, flags=FAST), flags=FAST), sums)
            builder.store(builder.load(sums), block_at(into, x), align=4)
        return context.get_dummy_value()

    return types.none(target, types.int64, source, places, weights), generate


@intrinsic
def copy_into(_: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        into, out_of = (
            context.make_array(kind)(context, builder, each) for kind, each in zip(signature.args, given, strict=True)
        )
        cgutils.raw_memcpy(builder, into.data, out_of.data, into.nitems, into.itemsize)
        return context.get_dummy_value()

    return types.none(target, source), generate
