"""Immutable records for the code that host hooks run.

Everywhere else, use `support.record.Record`. A host starts a hook on every step of its agent, and importing
`msgspec`, `typing` or `dataclasses` would take a large share of such a hook's time. This module imports
nothing.

For the same reason, modules that hooks load write `TYPE_CHECKING = False` instead of importing that name from
`typing`. Type checkers treat the two alike.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self, dataclass_transform
else:

    def dataclass_transform(**_options):
        return lambda cls: cls


@dataclass_transform(frozen_default=True)
class LightRecord:
    """A subclass declares its fields as a dataclass does, and type checkers check them. Python does not.

    `vars(record)` gives the fields that were passed; defaults stay on the class.
    """

    def __init__(self, *values: object, **fields: object) -> None:
        if values:
            vars(self).update(zip(type(self).__annotations__, values, strict=False))
        vars(self).update(fields)

    def replace(self, **changes: object) -> Self:
        """Returns a copy with the given fields changed."""
        return type(self)(**vars(self) | changes)

    def as_dict(self) -> dict[str, object]:
        """Returns every field, including those that have their default value."""
        return {name: getattr(self, name) for name in type(self).__annotations__}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.as_dict() == other.as_dict()

    def __hash__(self) -> int:
        return hash(tuple(self.as_dict().values()))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable. Use `replace({name}=...)`.")
