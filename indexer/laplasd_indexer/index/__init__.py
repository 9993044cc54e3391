"""A vault's index: kept equal to its files by `Index`, and read through a `View`."""
