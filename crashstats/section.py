"""The base of every part of a study file."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Keys are checked, so a mistyped one is an error. Each field's docstring documents its key."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )
