"""The base of every request. It imports little, so that reading a file starts quickly."""

from collections.abc import Mapping
from inspect import get_annotations
from typing import Any, ClassVar, Self

import pydantic
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from spectrabc_shared.errors import invalid


class Options(BaseModel, frozen=True, extra="forbid"):
    """A group of options as a user gives them. Each field is the one definition of its option."""

    internal: ClassVar[tuple[str, ...]] = ()
    """Fields that only programs set, which are neither flags nor documented keywords."""

    @classmethod
    def user_fields(cls) -> dict[str, FieldInfo]:
        """The options to offer, a subclass's own before those that it inherits."""
        names = (name for base in cls.__mro__ for name in get_annotations(base))
        offered = cls.model_fields.keys() - cls.internal
        return {name: cls.model_fields[name] for name in names if name in offered}

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(fields)
        except pydantic.ValidationError as error:
            raise invalid(error.errors()) from None
