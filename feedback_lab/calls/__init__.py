"""The only way to a model. Each call is stored, shared between arms, priced and budgeted here."""
