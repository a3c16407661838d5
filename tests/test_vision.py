"""The Vision track's references against torch's built-ins, and together as a small detector."""

import pytest
import torch
import torch.nn.functional as F
from support import normal, reference
from torch import nn
from torch.testing import assert_close

GroupNorm = reference("group-norm", "GroupNorm")
ResidualBlock = reference("residual-block", "ResidualBlock")
PatchEmbedding = reference("patch-embedding", "PatchEmbedding")
resize_bilinear = reference("bilinear", "resize_bilinear")
box_iou = reference("iou", "box_iou")
nms = reference("nms", "nms")

EXACT = {"atol": 1e-12, "rtol": 1e-12}


def randomised(module):
    for parameter in module.double().parameters():
        nn.init.normal_(parameter)
    return module


def whole_boxes(count):
    corners = torch.randint(-4, 5, (count, 2))
    return torch.cat([corners, corners + torch.randint(2, 7, (count, 2))], 1).double()


def iou_by_counting(a, b):
    """Count the unit squares that two boxes with whole coordinates cover."""
    a, b = (
        {(x, y) for x in range(x1, x2) for y in range(y1, y2)}
        for x1, y1, x2, y2 in (a.long().tolist(), b.long().tolist())
    )
    return len(a & b) / len(a | b)


@pytest.mark.parametrize("n_groups", [1, 2, 3, 6])
def test_group_norm_is_torch_s(n_groups):
    layer, x = randomised(GroupNorm(n_groups, 6)), normal(2, 6, 3, 4)
    assert_close(layer(x), F.group_norm(x, n_groups, layer.weight, layer.bias), **EXACT)


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize(("c_out", "stride"), [(2, 1), (3, 1), (2, 2), (1, 3)])
def test_the_residual_block_is_its_formula(c_out, stride, training):
    block, x = randomised(ResidualBlock(2, c_out, stride)).train(training), normal(2, 2, 5, 4)
    state = {name: each.clone() for name, each in block.state_dict().items()}

    def layer(x, conv, norm, stride, padding):
        y = F.conv2d(x, state[f"{conv}.weight"], None, stride, padding)
        keys = ("running_mean", "running_var", "weight", "bias")
        return F.batch_norm(y, *(state[f"{norm}.{key}"] for key in keys), training)

    main = layer(layer(x, "conv1", "bn1", stride, 1).relu(), "conv2", "bn2", 1, 1)
    shortcut = x if (c_out, stride) == (2, 1) else layer(x, "shortcut.0", "shortcut.1", stride, 0)
    assert_close(block(x), (main + shortcut).relu(), **EXACT)
    assert_close(block.bn2.running_var, state["bn2.running_var"], **EXACT)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_patch_embedding_is_a_strided_convolution(size):
    layer, x = PatchEmbedding(size, 3, 5).double(), normal(2, 3, 6, 12)
    maps = F.conv2d(x, layer.proj.weight.view(5, 3, size, size), layer.proj.bias, size)
    assert_close(layer(x), maps.flatten(2).mT, **EXACT)


@pytest.mark.parametrize("old", [(1, 1), (2, 7), (16, 5)])
def test_bilinear_is_torch_s_at_every_size(old):
    x = normal(2, 3, *old)
    for height in range(1, 17):
        size = (height, 17 - height)
        assert_close(resize_bilinear(x, *size), F.interpolate(x, size, mode="bilinear"), **EXACT)


def test_iou_is_the_share_of_unit_squares():
    a, b = whole_boxes(9), whole_boxes(7)
    counted = a.new_tensor([[iou_by_counting(one, other) for other in b] for one in a])
    assert_close(box_iou(a, b), counted, **EXACT)


@pytest.mark.parametrize("threshold", [0, 0.25, 0.5, 1])
def test_nms_keeps_a_box_unless_a_better_kept_box_overlaps_it(threshold):
    boxes, scores = whole_boxes(30), normal(30)
    kept = nms(boxes, scores, threshold).tolist()
    assert kept == sorted(kept, key=lambda i: -scores[i])
    for i, box in enumerate(boxes):
        better = (boxes[k] for k in kept if scores[k] > scores[i])
        assert (i in kept) == all(iou_by_counting(box, other) <= threshold for other in better)


@torch.no_grad()
def test_a_sliding_window_detector_finds_each_square_once():
    truth = torch.tensor([[4, 4, 12, 12], [28, 12, 36, 20]], dtype=torch.float64)
    image = 0.02 * normal(1, 1, 12, 20)
    for x1, y1, x2, y2 in (truth / 2).long().tolist():
        image[..., y1:y2, x1:x2] += 1

    # Each token is the brightness of a 2 x 2 patch of the normalised image, at twice its size.
    embed = PatchEmbedding(2, 1, 1).double()
    nn.init.constant_(embed.proj.weight, 1 / 4)
    nn.init.zeros_(embed.proj.bias)
    tokens = embed(GroupNorm(1, 1).double()(resize_bilinear(image, 24, 40)))

    # A block whose last norm has the scale 0 passes on the positive part of its input.
    block = ResidualBlock(1, 1).double().eval()
    nn.init.zeros_(block.bn2.weight)
    features = block(tokens.mT.reshape(1, 1, 12, 20))

    scores = F.avg_pool2d(features, 4, stride=1)[0, 0]
    is_bright = scores > 0.6 * scores.max()
    corners = 2.0 * is_bright.nonzero().flip(1).double()
    boxes = torch.cat([corners, corners + 8], 1)
    found = boxes[nms(boxes, scores[is_bright], 0.3)]
    assert len(boxes) > len(found) == 2
    assert box_iou(truth, found).amax(1).tolist() == [1, 1]
