import datetime
from typing import Literal

from pydantic import BaseModel, Field


class Invoice(BaseModel):
    number: str = Field(pattern=r"^INV-\d+$")
    date: datetime.date
    currency: Literal["EUR", "GBP", "USD"]
    total: float = Field(gt=0, description="with tax")
