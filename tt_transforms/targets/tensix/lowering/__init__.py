"""From scheduled linalg to a graph of operations on blocks of tiles."""
