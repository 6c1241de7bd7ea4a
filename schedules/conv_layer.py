"""A 3x3 convolution by Winograd's algorithm, with the bias and the activation that follow it."""

import math

import tt_transforms as tt


@tt.schedule
def conv_layer(s, side=4, panel=32, block=13):
    conv = s.match(tt.convolution).one()
    filters = math.gcd(conv.extents["f"], panel)
    activation = conv.consumer()
    images, rows, columns, _ = activation.extents
    s.inline([conv], into=activation)
    inputs, _, sums = activation.winograd(side, panel=filters)
    if rows not in activation.extents or columns not in activation.extents:
        return  # The image is one tile high or wide.
    # A few tiles go through all three stages at a time, so their transforms stay in the cache.
    activation.tile({images: 1, rows: 10}, parallel=True)
    blocks = activation.tile({rows: 1, columns: block})
    sums.compute_at(blocks)
    inputs.compute_at(blocks)
