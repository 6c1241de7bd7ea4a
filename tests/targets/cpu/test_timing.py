from itertools import groupby

from tt_transforms.targets.cpu import timing


def test_contenders_take_turns_and_a_slow_one_stops_early(monkeypatch):
    order, clock = [], [0.0]
    costs = {"quick": 0.001, "steady": 0.004, "slow": 1.0}

    def contender(name):
        def call():
            order.append(name)
            clock[0] += costs[name]

        return call

    with monkeypatch.context() as patch:
        patch.setattr(timing.time, "perf_counter", lambda: clock[0])
        patch.setattr(timing.time, "process_time", lambda: clock[0])
        timings = timing.race({name: contender(name) for name in costs}, threads=1, rounds=3)
    assert [name for name, _ in groupby(order)] == [*costs, *costs, "quick", "steady"]
    assert {name: round(each.median, 6) for name, each in timings.items()} == costs
