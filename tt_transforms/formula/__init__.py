"""The core that every lowering shares: indices, and formulas for one element of an array."""
