from typing import Literal

from pydantic import BaseModel, Field, field_validator


class Invoice(BaseModel):
    number: str
    currency: Literal["EUR", "GBP", "USD"]
    total: float = Field(gt=0)

    # A schema can fix the shape of an answer. A rule like this one is left to feedback.
    @field_validator("number")
    @classmethod
    def has_our_prefix(cls, number: str) -> str:
        if not (number.startswith("INV-") and number[4:].isdigit()):
            raise ValueError('write "INV-" and then the digits of the invoice\'s number')
        return number
