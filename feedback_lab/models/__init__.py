"""Models, their settings and prices, and the providers that serve them."""
