"""The one way in which our own frontends write linalg, at the current insertion point and location."""
