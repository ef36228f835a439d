"""Numba types for the VM's tables. They use `numba.core`, which is private, so pyproject.toml caps Numba's version.

A tuple of tables is one pointer to a descriptor: for each table, its address and then its shape. Numba's own arrays
and tuples are passed by value and check for negative indices, which costs 25% of the VM's time.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer,
    infer_getattr,
    infer_global,
    make_overload_template,
    signature,
)
from numba.extending import lower_builtin, lower_getattr, lower_getattr_generic, models, register_model

from valdsl.matcher.vm.intrinsics import find_lowest_bit, gather_bits, prefetch_row

_INTEGER = ir.IntType(64)


class TableType(types.Type):
    def __init__(self, dtype: Any, ndim: int) -> None:
        self.dtype, self.ndim = dtype, ndim
        self.index = types.intp if ndim == 1 else types.UniTuple(types.intp, ndim)
        super().__init__(f"Table({dtype}, {ndim})")


class TablesType(types.Type):
    def __init__(self, layout: dict[str, tuple[Any, int]]) -> None:
        self.members = {name: TableType(from_dtype(dtype), ndim) for name, (dtype, ndim) in layout.items()}
        super().__init__(f"Tables_{next(iter(layout))}")


@register_model(TableType)
@register_model(TablesType)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, value_type: Any) -> None:
        super().__init__(manager, value_type, _INTEGER.as_pointer())


@infer_getattr
class _MemberTyping(AttributeTemplate):
    key = TablesType

    def generic_resolve(self, tables: TablesType, name: str) -> Any:
        return tables.members.get(name)


@infer_getattr
class _ShapeTyping(AttributeTemplate):
    key = TableType

    def resolve_shape(self, table: TableType) -> Any:
        return types.UniTuple(types.intp, table.ndim)


@infer_global(len)
class _LengthTyping(AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        return signature(types.intp, *arguments) if isinstance(arguments[0], TableType) else None


@infer_global(operator.getitem)
@infer_global(operator.setitem)
class _ElementTyping(AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        table = arguments[0]
        if not isinstance(table, TableType):
            return None
        is_read = len(arguments) == 2
        return (
            signature(table.dtype, table, table.index)
            if is_read
            else signature(types.none, table, table.index, table.dtype)
        )


@infer_global(prefetch_row)
class _PrefetchTyping(AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        return signature(types.none, arguments[0], arguments[0].index)


@infer_global(find_lowest_bit)
class _LowestBitTyping(AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        return signature(types.int64, types.int64)


@infer_global(gather_bits)
class _GatherTyping(AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        return signature(types.int64, arguments[0], types.intp, types.int64)


def register_function(function: Callable[..., Any], options: dict[str, Any]) -> None:
    """Let compiled code call `function`. Integers are passed in 64 bits, so that it is compiled only once."""
    overload_template = make_overload_template(function, lambda *_: function, options, strict=False, inline="never")

    @infer
    class WideningTemplate(overload_template):  # type: ignore[misc, valid-type]
        def generic(self, arguments: Any, keywords: Any) -> Any:
            widened = [types.int64 if isinstance(t, types.Integer) else types.unliteral(t) for t in arguments]
            return super().generic(tuple(widened), keywords)

    infer_global(function, types.Function(WideningTemplate))


def _load_descriptor_field(builder: Any, pointer: Any, offset: int) -> Any:
    value = builder.load(builder.gep(pointer, [_INTEGER(offset)]))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))  # or every store would force a reload
    return value


def _get_element_address(context: Any, builder: Any, value_type: TableType, table: Any, index: Any) -> Any:
    offset, *rest = [index] if value_type.ndim == 1 else cgutils.unpack_tuple(builder, index)
    for axis, position in enumerate(rest, 1):
        offset = builder.add(builder.mul(offset, _load_descriptor_field(builder, table, 1 + axis)), position)
    data = builder.inttoptr(
        _load_descriptor_field(builder, table, 0), context.get_data_type(value_type.dtype).as_pointer()
    )
    return builder.gep(data, [offset])


@lower_getattr_generic(TablesType)
def _lower_member(context: Any, builder: Any, value_type: TablesType, tables: Any, name: str) -> Any:
    preceding_tables = list(value_type.members.values())[: list(value_type.members).index(name)]
    return builder.gep(tables, [_INTEGER(sum(1 + table.ndim for table in preceding_tables))])


@lower_getattr(TableType, "shape")
def _lower_shape(context: Any, builder: Any, value_type: TableType, table: Any) -> Any:
    return cgutils.pack_array(
        builder, [_load_descriptor_field(builder, table, 1 + axis) for axis in range(value_type.ndim)]
    )


@lower_builtin(len, TableType)
def _lower_length(context: Any, builder: Any, call: Any, values: Any) -> Any:
    return _load_descriptor_field(builder, values[0], 1)


@lower_builtin(operator.getitem, TableType, types.Any)
def _lower_getitem(context: Any, builder: Any, call: Any, values: Any) -> Any:
    return context.unpack_value(
        builder, call.return_type, _get_element_address(context, builder, call.args[0], *values)
    )


@lower_builtin(operator.setitem, TableType, types.Any, types.Any)
def _lower_setitem(context: Any, builder: Any, call: Any, values: Any) -> Any:
    context.pack_value(
        builder, call.args[2], values[2], _get_element_address(context, builder, call.args[0], *values[:2])
    )
    return context.get_dummy_value()


@lower_builtin(find_lowest_bit, types.int64)
def _lower_lowest_bit(context: Any, builder: Any, call: Any, values: Any) -> Any:
    return builder.cttz(values[0], cgutils.true_bit)


@lower_builtin(gather_bits, TableType, types.intp, types.int64)
def _lower_gather_bits(context: Any, builder: Any, call: Any, values: Any) -> Any:
    # Only the 32-bit halves that hold the bit are compared, which takes half the instructions.
    int32 = cgutils.int32_t
    halves_type, vector_type = ir.VectorType(int32, 128), ir.VectorType(int32, 64)
    address = builder.bitcast(_get_element_address(context, builder, call.args[0], *values[:2]), int32.as_pointer())
    address = builder.gep(address, [builder.lshr(values[2], _INTEGER(5))])
    halves = builder.load(builder.bitcast(address, halves_type.as_pointer()), align=4)
    words = builder.shuffle_vector(halves, halves, vector_type(list(range(0, 128, 2))))
    zeros, shift = vector_type(None), builder.and_(builder.not_(builder.trunc(values[2], int32)), int32(31))
    shifts = builder.shuffle_vector(builder.insert_element(zeros, shift, int32(0)), zeros, zeros)
    return builder.bitcast(builder.icmp_signed("<", builder.shl(words, shifts), zeros), _INTEGER)


@lower_builtin(prefetch_row, TableType, types.Any)
def _lower_prefetch(context: Any, builder: Any, call: Any, values: Any) -> Any:
    address = builder.bitcast(_get_element_address(context, builder, call.args[0], *values), cgutils.voidptr_t)
    options = [cgutils.int32_t(option) for option in (0, 3, 1)]  # for reading, into every cache, as data
    value_type = ir.FunctionType(ir.VoidType(), [argument.type for argument in (address, *options)])
    builder.call(cgutils.get_or_insert_function(builder.module, value_type, "llvm.prefetch.p0"), [address, *options])
    return context.get_dummy_value()
