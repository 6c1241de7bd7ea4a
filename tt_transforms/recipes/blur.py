"""`separable_blur`: each tagged convolution is fused with the one that follows it."""

from collections.abc import Sequence

from ..scheduling import Builder, schedule

TAG = "separable_blur"


@schedule
def separable_blur(s: Builder, tile: Sequence[int] = (32, 32), vector: Sequence[int] | None = None) -> None:
    """Fuse each op tagged `separable_blur` with its consumer, on tiles of `tile` rows and columns.

    On a CPU, `vector` sets the rows and columns of one vector step; the default suits the machine.
    """
    pairs = s.match(attr=TAG).with_consumer()
    if s.target.kind == "tensix":
        from .tensix import separable_pairs  # it needs nothing that a CPU does

        separable_pairs(s, pairs, tile)
        return
    for producer, consumer in pairs:
        producer.compute_at(consumer.tile(tile, parallel=True))
        if vector:
            producer.vectorize(vector)
            consumer.vectorize(vector)
