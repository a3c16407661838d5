"""Whatever bytes a child sends, the judge reaches a verdict in bounded memory."""

import io
import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from support import RIGHT, sgns

from grader.model.values import DTYPES, Array, to_json
from grader.runner import wire
from grader.runner.calls import Returned, decode_outcome
from grader.runner.errors import Stopped
from grader.runner.printed import Printed

MAX_BYTES = 1 << 16
TAGS = st.sampled_from(["tensor", "numpy", "dict", "tuple", "opaque", "W_in", "W_out", "\ud800"])
SIZES = st.sampled_from([0, 1, 2, 3, -1, 1 << 31, 1 << 62, 1 << 64, 1.0, True, None])
LIES = st.tuples(
    st.sampled_from([*DTYPES, "object", "V9999", 3]), st.lists(SIZES, max_size=4), st.booleans()
)
TREES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=3)
    | st.fixed_dictionaries({"tensor": LIES}),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(TAGS, inner, max_size=2)
        | st.fixed_dictionaries({"dict": st.fixed_dictionaries({"W_in": inner, "W_out": inner})})
    ),
    max_leaves=8,
)
HEADERS = st.fixed_dictionaries({"value": TREES}, optional={"changed": SIZES}) | st.dictionaries(
    st.sampled_from(["raised", "text", "changed"]), TREES
)
ARRAYS = st.sampled_from(sorted(DTYPES)).flatmap(
    lambda dtype: arrays.arrays(dtype, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
)
VALUES = st.recursive(
    st.integers() | st.floats() | ARRAYS.map(lambda a: Array("tensor", a.dtype.name, a.shape, a)),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text("ab"), inner),
    max_leaves=6,
)


def frame_of(value):
    encoder = wire.Encoder()
    return wire.pack({"value": encoder.tree(value)}, encoder.chunks)


def raw(header, payload=b""):
    return wire.PREFIX.pack(len(header), len(payload)) + header + payload


def frames_in(read_into, max_bytes=MAX_BYTES):
    reader = wire.FrameReader()
    while (frame := reader.take(max_bytes)) or reader.fill(read_into):
        if frame:
            yield frame


def receive(data):
    """The outcome, None while the frame is incomplete, or "garbled"."""
    try:
        frame = next(frames_in(io.BytesIO(data).readinto), None)
        return frame and decode_outcome(frame, MAX_BYTES)
    except (wire.BadFrame, Stopped):
        return "garbled"


def verdict_of(prepared, data):
    outcome = receive(data)
    if outcome in (None, "garbled"):
        return "RTE"
    with np.errstate(all="ignore"):
        mark = prepared.mark(outcome)
        json.dumps(prepared.evidence(mark, "").actual, allow_nan=False, ensure_ascii=False).encode()
    return mark.verdict


@pytest.fixture(scope="module")
def prepared(judge):
    return judge.load("sgns-step").stored[0]


@given(VALUES)
def test_a_value_arrives_as_it_was_sent(value):
    outcome = receive(frame_of(value))
    assert isinstance(outcome, Returned)
    assert repr(to_json(outcome.value)) == repr(to_json(value))


@pytest.mark.parametrize("dtype", ["float64", "float16", "bool"])
def test_an_array_arrives_whatever_its_strides(dtype):
    whole = (np.arange(12) % 5).astype(dtype).reshape(3, 4)
    views = [whole.T, whole[::-1], whole[0, ::2], whole[:1, 1], whole[1, 1, ...], whole[:0, ::2]]
    for view in [*views, np.broadcast_to(whole[0, 1], (1,)), np.broadcast_to(whole[0], (2, 4))]:
        arrived = receive(frame_of(Array("numpy", dtype, view.shape, view))).value.data
        assert (arrived.shape, arrived.tolist()) == (view.shape, view.tolist())


def test_a_file_that_keeps_all_that_torch_is_given_is_still_graded(judge):
    logging = """
class Log(torch.overrides.TorchFunctionMode):
    calls = []
    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.calls.append(args)
        return function(*args, **kwargs or {})
Log().__enter__()
"""
    assert judge.grade(RIGHT + logging).verdict == "AC"


@given(
    st.lists(st.integers(0, 99) | st.integers(65_400, 65_600) | st.just(200_000), max_size=8),
    st.integers(500, 300_000),
)
def test_frames_are_cut_alike_however_they_arrive_and_outlast_later_ones(sizes, most_at_once):
    sent = [raw(b"{}", np.random.default_rng(n).bytes(size)) for n, size in enumerate(sizes)]
    stream = io.BytesIO(b"".join(sent))
    frames = list(frames_in(lambda space: stream.readinto(space[:most_at_once]), 1 << 20))
    assert list(map(bytes, frames)) == sent
    assert all(memoryview(frame).readonly for frame in frames)


@settings(max_examples=300)
@given(HEADERS, st.binary(max_size=100))
def test_a_lying_frame_is_never_accepted(prepared, header, payload):
    assert verdict_of(prepared, wire.pack(header, [payload])) in ("WA", "RTE")


@given(st.sampled_from(["W_in", "W_out"]), LIES | st.just(("float64", [3, 2], True)))
def test_right_numbers_are_accepted_only_with_their_true_form(prepared, key, form):
    header, payload = wire.unpack(frame_of(prepared.case.expected))
    header["value"]["dict"][key] = {"tensor": form}
    is_true = json.dumps(form) == '["float64", [3, 2], true]'
    assert (verdict_of(prepared, wire.pack(header, [payload])) == "AC") == is_true


@given(st.data())
def test_a_damaged_frame_is_accepted_only_if_its_numbers_are_right(prepared, data):
    whole = frame_of(prepared.case.expected)
    frame, payload = bytearray(whole), len(wire.unpack(whole)[1])
    for place in data.draw(st.sets(st.integers(0, len(frame) - 1), min_size=1, max_size=3)):
        frame[place] ^= data.draw(st.integers(1, 255))
    sent, right = (np.frombuffer(bytes(each[-payload:])) for each in (frame, whole))
    is_close = np.allclose(sent, right, rtol=1e-10, atol=1e-10)
    is_untouched = (sent == right)[[2, 3, 4, 5, 6, 7]].all()  # rows that the check holds exact
    if frame[:-payload] == whole[:-payload]:
        assert verdict_of(prepared, frame) == ("AC" if is_close and is_untouched else "WA")
    elif not is_close:
        assert verdict_of(prepared, frame) in ("WA", "RTE")


def test_a_truncated_frame_is_no_answer(prepared):
    frame = frame_of(prepared.case.expected)
    assert verdict_of(prepared, frame) == "AC"
    assert {receive(frame[:end]) for end in range(len(frame))} == {None}


@given(st.integers(0, wire.UNBOUNDED), st.integers(MAX_BYTES, wire.UNBOUNDED), st.booleans())
def test_an_oversized_frame_is_refused_on_its_first_bytes(any_size, large, swap):
    sizes = (large, any_size) if swap else (any_size, large)
    assert receive(wire.PREFIX.pack(*sizes)) == "garbled"


@pytest.mark.parametrize(
    "value",
    [
        b"[" * 30_000 + b"]" * 30_000,
        b"[" * 100 + b"]" * 100,
        b'{"tuple":[' * 5000 + b"]}" * 5000,
        b"[" + b"[]," * 20_000 + b"[]]",
        b"9" * 60_000,
        b'{"tensor":["float64",[1000000,1000000],true]}',
        b'{"tensor":["float64",[' + b"1," * 20_000 + b"1],true]}",
    ],
    ids=["very-deep", "deep", "deep-tuples", "wide", "long-int", "huge-shape", "many-dimensions"],
)
def test_a_costly_frame_is_refused_in_bounded_memory(value):
    tracemalloc.start()
    try:
        assert receive(raw(b'{"value":' + value + b"}", bytes(8))) == "garbled"
        assert tracemalloc.get_traced_memory()[1] < 64 * MAX_BYTES
    finally:
        tracemalloc.stop()


@given(st.lists(st.text(max_size=40), min_size=1, max_size=4), st.integers(1, 30))
def test_printed_text_is_split_alike_however_it_arrives(texts, chunk):
    stream = b"".join(text.encode() + wire.END_OF_STEP for text in texts)
    printed = Printed()
    for start in range(0, len(stream), chunk):
        printed.feed(stream[start : start + chunk], len(texts))
    assert [printed.of_step(step) for step in range(len(texts))] == texts


@pytest.mark.parametrize(
    "data",
    [
        b"\xff" * 8,
        raw(b"[]"),
        raw(b'{"value": 1}')[:-3],
        raw(b'{"verdict": "AC"}'),
        raw(b"{}") * 500,
        raw(b'{"at":[]}') + raw(b'{"cut":[[1]],"needs":3,"skipped":[[]],"absent":[]}'),
    ],
    ids=["oversized", "not-an-object", "truncated", "a-verdict", "many", "an-account"],
)
@pytest.mark.parametrize("when", ["loading", "called"])
def test_a_submission_that_writes_frames_of_its_own(judge, data, when):
    forge = f"""
        def forge():
            for fd in range(3, 64):
                try:
                    os.write(fd, {data!r})
                except OSError:
                    pass
            os._exit(0)
    """
    report = judge.grade(sgns("forge()", forge + "    forge()" * (when == "loading")))
    assert (report.verdict, report.passed) == ("RTE", 0)
    assert judge.grade(RIGHT).verdict == "AC"
