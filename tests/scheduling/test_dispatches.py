"""Groups of stock ops become dispatches that IREE compiles, and counts the workgroups of, rightly."""

import pytest

import tt_transforms as tt
from tests.scheduling.payloads import MAX, Payload
from tests.scheduling.running import assert_close, check


def check_with_no_payload(text, function, inputs):
    kernel = tt.compile(text, tt.emit(tt.schedule(function)), verify=False)
    assert_close(kernel(*inputs), tt.evaluate(tt.load(text), *inputs))
    return kernel


def test_a_group_has_several_results_and_a_tile_in_local_memory():
    p = Payload()
    first = p.elementwise("first", "math.absf", p.argument(100, 64))
    second = p.elementwise("second", "math.sqrt", first)
    third = p.elementwise("third", "arith.negf", second)

    def chain(s):
        rows = s.match(attr="first").one().tile({"y": 48}, parallel=True)
        s.match(attr="second").one().fuse_into(rows)
        s.match(attr="third").one().fuse_into(rows)

    assert check(p.text(third, second), chain, p.inputs(), portable=True).dispatches == 1


@pytest.mark.parametrize("tile", [(3, 1), (16, 32)])
def test_a_padded_blur_of_dynamic_size_needs_no_payload(tile):
    p = Payload()
    image = p.argument(40, 70, dynamic=(0, 1))
    across = p.stencil("across", p.pad(image, [0, 1], [0, 1]), 3, axis=1)
    down = p.stencil("down", p.pad(across, [1, 0], [1, 0]), 3, axis=0)

    def blur(s):
        for producer, consumer in s.match(attr="across", axes="y x k").with_consumer():
            producer.compute_at(consumer.tile(tile, parallel=True))

    assert check_with_no_payload(p.text(down), blur, p.inputs()).dispatches == 1


def test_matches_may_come_in_any_order_among_the_functions():
    def function(name, tag, rows):
        p = Payload()
        text = p.text(p.matmul(tag, p.argument(rows, 9), p.argument(9, 16)))
        return text.replace("@main", f"@{name}"), p.inputs()

    def both(s):
        for tag, rows in (("late", 8), ("early", 4)):
            for mm in s.match(attr=tag, axes="m n k"):
                mm.tile({"m": rows}, parallel=True)

    (text, inputs), (other, _) = function("main", "early", 20), function("other", "late", 21)
    check_with_no_payload(text + other, both, inputs)


def test_an_op_that_is_padded_twice_is_left_to_iree():
    p = Payload()
    largest = p.reduce("largest", p.argument(7, 9), MAX)
    text = p.text(p.pad(p.pad(largest, [1], [1], "1.5"), [0], [3]))
    check(text, lambda s: None, p.inputs())


def test_a_reduction_may_be_the_outer_loop_of_many_rows():
    p = Payload()

    def columns_first(s):
        s.match(attr="largest").one().tile({"k": 16, "x": 1})

    check(p.text(p.reduce("largest", p.argument(3000, 40), MAX)), columns_first, p.inputs(), portable=True)


def test_several_results_of_dynamic_size_are_refused():
    text = """#each = affine_map<(i) -> (i)>
    func.func @main(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
      %r:2 = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel"]}
          ins(%x : tensor<?xf32>) outs(%x, %x : tensor<?xf32>, tensor<?xf32>) attrs = {both} {
      ^bb0(%a: f32, %b: f32, %c: f32):
        %minus = arith.negf %a : f32
        %size = math.absf %a : f32
        linalg.yield %minus, %size : f32, f32
      } -> (tensor<?xf32>, tensor<?xf32>)
      return %r#0, %r#1 : tensor<?xf32>, tensor<?xf32>
    }"""
    with pytest.raises(tt.ScheduleError, match="several results of dynamic size") as caught:
        tt.emit(tt.schedule(lambda s: s.match(attr="both").one().tile({"x": 4})), text)
    assert caught.value.at.file == __file__
