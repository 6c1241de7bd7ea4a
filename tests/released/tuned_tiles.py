import tt_transforms as tt


@tt.schedule
def tiles(s, rows=32):
    s.match(tt.contraction).one().tile({"m": rows, "n": 32}, parallel=True)


tiles = tiles()
