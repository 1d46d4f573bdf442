"""Workspaces: objects whose attributes Python and the kernels can both read and set.

A kernel gets a workspace as one pointer, however many arrays it holds. So calls are cheap, and
Python can enlarge an array while a kernel waits for it to answer a question.
"""

import ctypes
from collections.abc import Callable
from functools import reduce
from struct import Struct
from typing import Any, ClassVar

import numba
import numpy as np
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)
from toolz import dissoc

_WORD = 8
_CACHE_LINE = 64
_HEADER = object.__basicsize__
_word_at = ctypes.c_size_t.from_address
types: Any = numba.types  # Its stubs lack much of it.

# To Python, a function from a whole number to one, or None. To a kernel, its address, or 0.
Question = Any


class _Field:
    """An attribute of a workspace, which takes `words` words of its memory from `word` on."""

    is_scratch = False

    def __init__(self, kind: Any, words: int = 1) -> None:
        self.kind = kind
        self.words = words
        self.word = 0

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name


class _Integer(_Field):
    def __get__(self, space: Any, owner: type) -> Any:
        return space.integers[self.word]

    def __set__(self, space: Any, value: Any) -> None:
        space.integers[self.word] = int(value)


class _Lasting(_Integer):
    is_scratch = True


class _Real(_Field):
    def __get__(self, space: Any, owner: type) -> Any:
        return space.reals[self.word]

    def __set__(self, space: Any, value: Any) -> None:
        space.reals[self.word] = float(value)


# Python reads the next two as plain attributes, which also keep alive what the memory points to.


class _Array(_Field):
    """Its words are the address of the data, and the shape."""

    def __init__(self, dtype: Any, axes: int) -> None:
        self.dtype = np.dtype(dtype)
        self.blank = np.empty((0,) * axes, dtype)
        self.write = Struct(f"{1 + axes}q").pack_into
        super().__init__(types.Array(numba.from_dtype(self.dtype), axes, "C"), 1 + axes)

    def __set__(self, space: Any, value: Any) -> None:
        array = vars(space)[self.name] = np.ascontiguousarray(value, self.dtype)
        self.write(space.integers, self.word * _WORD, _address_of(array), *array.shape)


class _Scratch(_Array):
    is_scratch = True


class _Zeroed(_Scratch):
    pass


class _Pointer(_Field):
    """Its word is the address of a Python function or of another workspace, or 0 for None."""

    blank = None

    def __set__(self, space: Any, value: Any) -> None:
        vars(space)[self.name] = value
        address = value.address if isinstance(value, Workspace) else id(value)
        space.integers[self.word] = 0 if value is None else address


class _Part(_Pointer):
    is_scratch = True


def _address_of(array: Any) -> int:
    """The same as `array.ctypes.data`, in a fifth of the time. NumPy's C API fixes its place."""
    return _word_at(id(array) + _HEADER).value


def integer() -> Any:
    """An attribute that is a whole number, or a flag."""
    return _Integer(types.int64)


def lasting() -> Any:
    """The same, for one that `clear` leaves, since it describes a scratch array."""
    return _Lasting(types.int64)


def real() -> Any:
    """An attribute that is a float."""
    return _Real(types.float64)


def array(dtype: Any, axes: int = 1) -> Any:
    """An attribute that is a contiguous array. A kernel may set it to a slice of another."""
    return _Array(dtype, axes)


def scratch(dtype: Any, axes: int = 1) -> Any:
    """The same, for an array that `clear` leaves. It may be longer than needed, and hold junk."""
    return _Scratch(dtype, axes)


def zeroed(dtype: Any) -> Any:
    """The same, for one that starts as zeros."""
    return _Zeroed(dtype, 1)


def question() -> Any:
    """An attribute that is a Python function for a kernel to `ask`, or None."""
    return _Pointer(types.int64)


def inner(kind: type["Workspace"]) -> Any:
    """An attribute that is another workspace."""
    return _Pointer(_WorkspaceType(kind))


def part(kind: type["Workspace"]) -> Any:
    """The same, for one that is made and cleared with its owner."""
    return _Part(_WorkspaceType(kind))


class Workspace:
    """A base for workspaces. Every attribute starts as 0, empty or None."""

    fields: ClassVar[dict[str, _Field]]
    words: ClassVar[int]
    blanks: ClassVar[dict[str, Any]]
    cleared: ClassVar[dict[str, Any]]  # The blanks of all but the scratch arrays.
    scratch_words: ClassVar[int]

    def __init_subclass__(cls) -> None:
        cls.fields = {name: x for name, x in vars(cls).items() if isinstance(x, _Field)}
        cls.blanks = {
            x.name: x.blank for x in cls.fields.values() if isinstance(x, _Array | _Pointer)
        }
        scratch_names = [x.name for x in cls.fields.values() if x.is_scratch]
        cls.cleared = dissoc(cls.blanks, *scratch_names)
        cls.scratch_words = sum(cls.fields[name].words for name in scratch_names)
        cls.words = 0
        for field in sorted(cls.fields.values(), key=lambda x: not x.is_scratch):
            field.word = cls.words
            cls.words += field.words

    def __init__(self) -> None:
        memory = np.zeros(self.words, np.int64)
        self.address = _address_of(memory)
        self.integers = memory.data
        self.reals = memory.view(float).data
        self._bytes_to_clear = memory[self.scratch_words :].data.cast("B")
        self._zeros = bytes(len(self._bytes_to_clear))
        vars(self).update(self.blanks)
        self._parts: list[Workspace] = []
        for name, field in self.fields.items():
            if isinstance(field, _Part):
                made = field.kind.kind()
                self._parts += [made, *made._parts]
                setattr(self, name, made)

    def reserve(self, **lengths: int) -> None:
        """Make each of these arrays at least so long. A longer one does not keep the contents."""
        for name, length in lengths.items():
            if length > len(current := getattr(self, name)):
                make = np.zeros if isinstance(self.fields[name], _Zeroed) else np.empty
                setattr(self, name, _aligned(make, length, current.dtype))

    def release(self, name: str) -> None:
        """Let go of one array or workspace."""
        setattr(self, name, self.blanks[name])

    def clear(self) -> None:
        """Put every attribute back as it started, but for the scratch arrays."""
        for each in self, *self._parts:
            each._bytes_to_clear[:] = each._zeros
            vars(each).update(each.cleared)


def _aligned(make: Callable[..., Any], length: int, dtype: np.dtype[Any]) -> Any:
    """An array that starts on a line of the processor's cache, so that no quad straddles two."""
    memory = make(length * dtype.itemsize + _CACHE_LINE, np.uint8)
    return np.frombuffer(memory, dtype, length, -_address_of(memory) % _CACHE_LINE)


def opener(kind: type[Workspace]) -> Callable[[int], Any]:
    """Make the function by which a kernel gets a workspace of this kind from its `address`."""

    def opened(_: Any, address: Any) -> Any:
        return _WorkspaceType(kind)(types.int64), lambda _, __, ___, values: values[0]

    return intrinsic(opened)  # type: ignore[no-any-return]


@intrinsic  # type: ignore[untyped-decorator]
def _ask(_: Any, function: Any, number: Any) -> Any:
    """Call a `question` with a whole number, and give the whole number that it returns.

    If it raises, every kernel returns at once, and the exception goes on to their caller.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        argument = python.long_from_longlong(values[1])
        result = python.call_function_objargs(builder.inttoptr(values[0], python.pyobj), [argument])
        python.decref(argument)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            python.gil_release(lock)
            context.call_conv.return_exc(builder)
        answer = python.long_as_longlong(result)
        python.decref(result)
        python.gil_release(lock)
        return answer

    return types.int64(types.int64, types.int64), emit


ask: Callable[[Question, int], int] = _ask


# The rest tells numba how to reach the attributes.


class _WorkspaceType(types.Type):  # type: ignore[misc]
    def __init__(self, kind: type[Workspace]) -> None:
        self.kind = kind
        super().__init__(name=f"functree.{kind.__name__}")


@register_model(_WorkspaceType)
class _AsAddress(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, manager.lookup(types.int64).get_value_type())


@infer_getattr
class _TypeOfAttribute(AttributeTemplate):  # type: ignore[misc]
    key = _WorkspaceType

    def generic_resolve(self, space: _WorkspaceType, name: str) -> Any:
        field = space.kind.fields.get(name)
        return field and field.kind


def _word(context: Any, builder: Any, address: Any, word: int, kind: Any) -> Any:
    """A pointer to one word, as a value of this type."""
    at = builder.add(address, address.type(word * _WORD))
    return builder.inttoptr(at, context.get_value_type(types.CPointer(kind)))


@lower_getattr_generic(_WorkspaceType)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, space: Any, address: Any, name: str) -> Any:
    field = space.kind.fields[name]
    if not isinstance(field, _Array):
        return builder.load(_word(context, builder, address, field.word, field.kind))
    start, *shape = (
        builder.load(_word(context, builder, address, field.word + at, types.int64))
        for at in range(field.words)
    )
    item = address.type(field.dtype.itemsize)
    strides = [item]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    model = context.data_model_manager[field.kind]
    members = {
        "data": builder.inttoptr(start, context.get_value_type(model.get_type("data"))),
        "shape": cgutils.pack_array(builder, shape),
        "strides": cgutils.pack_array(builder, strides),
        "itemsize": item,
        "nitems": reduce(builder.mul, shape),
    }
    made = context.get_constant_null(field.kind)
    for member, value in members.items():
        made = model.set(builder, made, value, member)
    return made


@lower_setattr_generic(_WorkspaceType)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    space, given = signature.args
    address, value = values
    field = space.kind.fields[name]
    value = context.cast(builder, value, given, field.kind)
    if not isinstance(field, _Array):
        builder.store(value, _word(context, builder, address, field.word, field.kind))
        return
    made = context.make_array(field.kind)(context, builder, value)
    words = [builder.ptrtoint(made.data, address.type), *cgutils.unpack_tuple(builder, made.shape)]
    for at, word in enumerate(words):
        builder.store(word, _word(context, builder, address, field.word + at, types.int64))
