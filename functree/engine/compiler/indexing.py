"""How a subroutine reads and writes one cell of a flat array: with no index from the end.

numba tests every index for being negative. That slows the loops, and is a good part of the code
that it must compile. Under `NUMBA_BOUNDSCHECK`, a negative index is out of bounds here.
"""

from typing import Any

import numba
from numba.core.cgutils import do_boundscheck
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.np.arrayobj import load_item, store_item

types: Any = numba.types  # Its stubs lack much of it.


class _Lower(Lower):  # type: ignore[misc]
    def lower_getitem(self, result: Any, expression: Any, array: Any, at: Any, call: Any) -> Any:
        if not self._is_a_cell(array, at):
            return super().lower_getitem(result, expression, array, at, call)
        kind = self.typeof(array.name)
        value = load_item(self.context, self.builder, kind, self._cell(array, at))
        return self.context.cast(self.builder, value, kind.dtype, result)

    def lower_setitem(self, array: Any, at: Any, value: Any, call: Any) -> Any:
        if not self._is_a_cell(array, at):
            return super().lower_setitem(array, at, value, call)
        kind = self.typeof(array.name)
        stored = self._as(kind.dtype, value)
        return store_item(self.context, self.builder, kind, stored, self._cell(array, at))

    def _is_a_cell(self, array: Any, at: Any) -> bool:
        kind = self.typeof(array.name)
        is_flat = isinstance(kind, types.Array) and (kind.ndim, kind.layout) == (1, "C")
        return is_flat and isinstance(self.typeof(at.name), types.Integer)

    def _as(self, kind: Any, variable: Any) -> Any:
        value = self.loadvar(variable.name)
        return self.context.cast(self.builder, value, self.typeof(variable.name), kind)

    def _cell(self, array: Any, at: Any) -> Any:
        """A pointer to `array[at]`."""
        model = self.context.data_model_manager[self.typeof(array.name)]
        whole = self.loadvar(array.name)
        index = self._as(types.intp, at)
        if self.context.enable_boundscheck:
            length = model.get(self.builder, whole, "nitems")
            do_boundscheck(self.context, self.builder, index, length)
        return self.builder.gep(model.get(self.builder, whole, "data"), [index], inbounds=True)


@register_pass(mutates_CFG=True, analysis_only=False)
class PlainIndexes(NativeLowering):  # type: ignore[misc]
    """numba's pass that writes a function's code, but for those cells."""

    _name = "functree_plain_indexes"
    lowering_class = _Lower
