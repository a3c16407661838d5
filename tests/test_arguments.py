"""Arguments reach a child as they were sent, each its own, and any change to one is seen."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.model.values import DTYPES, Array, Opaque
from grader.runner import inputs, wire
from grader.runner.child import tensors


def array(data, kind="tensor"):
    return Array(kind, data.dtype.name, data.shape, data)


def received(value, build=tensors.build):
    chunks, start = inputs.dump(value)
    payload = bytearray(wire.joined(chunks))
    arrived = inputs.load(payload, start, build)
    payload.clear()  # which fails if anything is still a view of it
    return arrived


def spelled(value):
    if isinstance(value, Array):
        return value.kind, value.data.dtype, value.shape, value.data.tobytes()
    if isinstance(value, torch.Tensor):
        assert value.stride() == torch.empty(value.shape).stride()
        return spelled(array(value.numpy()))
    if isinstance(value, np.ndarray):
        return spelled(array(value, "numpy"))
    if isinstance(value, list | tuple | dict):
        items = value.items() if isinstance(value, dict) else value
        return type(value), [spelled(item) for item in items]
    return repr(value)


NUMBERS = st.sampled_from(sorted(DTYPES)).flatmap(
    lambda dtype: arrays.arrays(dtype, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
)
VALUES = st.recursive(
    st.builds(array, NUMBERS | NUMBERS.map(np.transpose), st.sampled_from(["tensor", "numpy"]))
    | st.sampled_from([None, True, -0.0, math.nan, 2**70, "é", Opaque("left out")]),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text("ab"), inner),
    max_leaves=6,
)


@given(st.lists(VALUES, max_size=3))
def test_arguments_arrive_as_they_were_sent(sent):
    kept = received(sent, tensors.snapshot)
    for arguments in (received(sent), tensors.from_snapshot(kept)):
        assert spelled(arguments) == spelled(sent)
        assert tensors.first_changed(arguments, kept) is None


def test_what_two_calls_share_in_the_judge_is_not_shared_in_the_child():
    shared = [{"ids": [1]}, array(np.zeros(2))]
    first, second = received([shared, shared])
    first[0]["ids"].append(2)
    first[1].resize_(100).fill_(1)
    assert spelled(second) == spelled(shared)


@pytest.mark.parametrize(
    ("statement", "position"),
    [
        ("x[0] += 0", None),
        ("x.requires_grad_()", None),
        ("named['w'] = torch.nn.Parameter(named['w'].clone())", None),
        ("named['rates'][1] = float('nan')", None),
        ("named[np.str_('rates')] = named.pop('rates')", None),
        ("x[0] = -0.0", 0),
        ("x.unsqueeze_(0)", 0),
        ("x.data = x.view(torch.int64)", 0),
        ("x.data = x[:1].expand(10**12)", 0),
        ("mask[1] = True", 1),
        ("named['w'].t_()", 2),
        ("named['w'] = named['w'].numpy()", 2),
        ("named['w'] = named['w'].to_sparse()", 2),
        ("named['more'] = 1", 2),
        ("named['rates'][0] = 1", 2),
        ("named['rates'][2] = True", 2),
        ("named['rates'].append(named)", 2),
        ("named['rates'] = tuple(named['rates'])", 2),
    ],
)
def test_a_change_to_an_argument_is_seen(statement, position):
    named = {"w": array(np.arange(4.0).reshape(2, 2)), "rates": [1.0, math.nan, 1]}
    kept = [array(np.zeros(2)), array(np.zeros(2, bool), "numpy"), named]
    arguments = received(kept)
    exec(statement, globals(), dict(zip(("x", "mask", "named"), arguments, strict=True)))
    assert tensors.first_changed(arguments, kept) == position
