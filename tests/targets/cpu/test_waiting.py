import os
import sys

import pytest

from tt_transforms.targets.cpu.waiting import without_preempting

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="scheduling policies are Linux's")


@pytest.fixture
def policy(monkeypatch):
    """The thread's policy, in a list, as a sandbox may not let tests change the real one."""
    current = [os.SCHED_OTHER]
    monkeypatch.setattr(os, "sched_getscheduler", lambda _: current[0])
    monkeypatch.setattr(os, "sched_setscheduler", lambda _, new, __: current.__setitem__(0, new))
    return current


def test_the_thread_is_a_batch_thread_only_during_the_call(policy):
    assert without_preempting(policy.__getitem__)(0) == os.SCHED_BATCH
    assert policy == [os.SCHED_OTHER]
    with pytest.raises(IndexError):
        without_preempting(policy.__getitem__)(1)
    assert policy == [os.SCHED_OTHER]


def test_a_policy_that_the_user_chose_is_kept(policy):
    policy[0] = os.SCHED_FIFO
    assert without_preempting(policy.__getitem__)(0) == os.SCHED_FIFO
    assert policy == [os.SCHED_FIFO]


def test_the_call_is_made_where_the_policy_cannot_change(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "sched_setscheduler", refuse)
    assert without_preempting(abs)(-3) == 3
