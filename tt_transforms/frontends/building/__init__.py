"""Writing linalg and transform ops, at the current insertion point and location."""
