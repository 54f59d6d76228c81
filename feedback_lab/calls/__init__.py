"""The one door to models: each call is stored, shared between arms, priced and budgeted here."""
