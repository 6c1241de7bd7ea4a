"""A 3x3 convolution by Winograd's algorithm, with the bias and the activation that follow it."""

import math

import tt_transforms as tt


@tt.schedule
def conv_layer(s, side=4, panel=64):
    conv = s.match(tt.convolution).one()
    filters = math.gcd(conv.extents["f"], panel)
    activation = conv.consumer()
    s.inline([conv], into=activation)
    activation.winograd(side, panel=filters)
