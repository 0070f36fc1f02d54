"""Eight numbers that numba holds and computes on as one, so that a node tries eight features at once.

Numba vectorises only long loops, and a tree's loops are short. These are LLVM's own vectors, which
it maps to the instructions that the processor has. They exist only inside compiled functions,
support `+ - * / & >> >` lane by lane and `lanes[i]`, and never check bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model

LANES = 8
intrinsic: Any = extending.intrinsic  # callers omit the first argument, which mypy cannot know


class Lanes(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


INTEGERS, REALS, FLAGS = Lanes(types.int32), Lanes(types.float32), Lanes(types.boolean)
_INT32 = ir.IntType(32)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.element).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


def _assemble(builder: Any, numbers: list[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(numbers[0].type, LANES), None)
    for lane, number in enumerate(numbers):
        vector = builder.insert_element(vector, number, _INT32(lane))
    return vector


def _data(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    return context.make_array(array_type)(context, builder, array).data


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = _data(context, builder, signature.args[0], arguments[0])
    return builder.gep(builder.bitcast(data, ir.VectorType(_INT32, LANES).as_pointer()), [arguments[1]])


@intrinsic
def every_lane(_typing: Any, number: Any) -> Any:
    """The same number in every lane."""
    lanes = REALS if isinstance(number, types.Float) else INTEGERS

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _assemble(builder, [arguments[0]] * LANES)

    return lanes(lanes.element), emit


@intrinsic
def load(_typing: Any, array: Any, row: Any) -> Any:
    """Entries `8 * row` onwards of a contiguous int32 array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_address(context, builder, signature, arguments), align=4)

    return INTEGERS(array, types.intp), emit


@intrinsic
def store(_typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row_address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, INTEGERS), emit


@intrinsic
def gather(_typing: Any, matrix: Any, rows: Any, column: Any) -> Any:
    """`matrix[rows, column]` of a contiguous matrix of 8- or 16-bit unsigned integers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        width = builder.extract_value(array.shape, 1)
        numbers = []
        for lane in range(LANES):
            row = builder.zext(builder.extract_element(arguments[1], _INT32(lane)), width.type)
            start = builder.gep(array.data, [builder.mul(row, width)])
            numbers.append(builder.load(builder.gep(start, [arguments[2]])))
        return builder.zext(_assemble(builder, numbers), ir.VectorType(_INT32, LANES))

    return INTEGERS(matrix, INTEGERS, types.intp), emit


@intrinsic
def as_real(_typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.sitofp(arguments[0], context.get_value_type(REALS))

    return REALS(INTEGERS), emit


@intrinsic
def where(_typing: Any, flags: Any, if_set: Any, otherwise: Any) -> Any:
    return if_set(FLAGS, if_set, if_set), lambda _context, builder, _, arguments: builder.select(*arguments)


def _define(operation: Any, signature: Any, instruction: Callable[..., Any]) -> None:
    @intrinsic
    def apply(_typing: Any, left: Any, right: Any) -> Any:
        return signature, lambda _context, builder, _, arguments: instruction(builder, *arguments)

    @overload(operation)
    def choose(left, right):  # type: ignore[no-untyped-def]  # numba compares the two signatures
        return (lambda left, right: apply(left, right)) if left == signature.args[0] else None


_define(operator.add, INTEGERS(INTEGERS, INTEGERS), ir.IRBuilder.add)
_define(operator.and_, INTEGERS(INTEGERS, INTEGERS), ir.IRBuilder.and_)
_define(operator.rshift, INTEGERS(INTEGERS, INTEGERS), ir.IRBuilder.lshr)
_define(operator.gt, FLAGS(INTEGERS, INTEGERS), lambda builder, a, b: builder.icmp_signed(">", a, b))
_define(operator.getitem, types.int32(INTEGERS, types.intp), ir.IRBuilder.extract_element)
_define(operator.sub, REALS(REALS, REALS), ir.IRBuilder.fsub)
_define(operator.mul, REALS(REALS, REALS), ir.IRBuilder.fmul)
_define(operator.truediv, REALS(REALS, REALS), ir.IRBuilder.fdiv)
_define(operator.gt, FLAGS(REALS, REALS), lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_define(operator.getitem, types.float32(REALS, types.intp), ir.IRBuilder.extract_element)
