"""Fuse each tagged convolution with the next one. The script needs no payload, and serves any image size."""

import tt_transforms as tt


@tt.schedule
def blur(s, tile=(32, 32)):
    for producer, consumer in s.match(attr="separable_blur", axes="n y x c ky kx").with_consumer():
        tiles = consumer.tile(tile, parallel=True)
        producer.compute_at(tiles)
