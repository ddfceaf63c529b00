"""Ask the processor for memory that a loop will soon read.

A random read costs some 5 ns within a core's own cache, and over 100 ns past the shared one. Reads
that are asked for early overlap, where the loop would wait for each in turn.
"""

from typing import Any

from llvmlite import ir
from numba import config, types
from numba.extending import intrinsic

_FLAG = ir.IntType(32)
_FOR_READING, _INTO_EVERY_LEVEL, _AS_DATA = _FLAG(0), _FLAG(3), _FLAG(1)


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), ir.IntType(8).as_pointer())
        form = ir.FunctionType(ir.VoidType(), [address.type, _FLAG, _FLAG, _FLAG])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], form)
        builder.call(hint, [address, _FOR_READING, _INTO_EVERY_LEVEL, _AS_DATA])
        return context.get_dummy_value()

    return types.none(array, types.intp), emit


prefetch: Any = (lambda *_: None) if config.DISABLE_JIT else intrinsic(_prefetch)
"""`prefetch(array, index)` counts through a contiguous array as if it were flat. It is only a
hint: it changes no result, and an index outside the array does no harm."""
