"""The base of every part of a study file."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from crashstats.errors import DataError, suggestion


class Section(BaseModel):
    """Keys are checked, so a mistyped one is an error. Each field's docstring documents its key."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @classmethod
    def given(cls, value: object, argument: str) -> Self:
        """Return the value of a Python argument, which may be a mapping or None, checked."""
        try:
            return cls.model_validate(value or {})
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, (argument, *first["loc"])))
            if first["type"] == "extra_forbidden":
                hint = suggestion(first["loc"][-1], cls.model_fields)
                raise DataError(f'"{place}" is not a setting. {hint}') from None
            raise DataError(f"{place}: {first['msg'].removeprefix('Value error, ')}.") from None
