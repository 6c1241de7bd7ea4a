"""Groups as stock transform ops: their default vectors, their memory, and one dispatch for each."""
