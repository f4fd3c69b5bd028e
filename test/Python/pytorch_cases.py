"""What tileferry.copy must share with copy_, on a GPU and on the mock driver alike.

A test module imports these, and gives a fixture `place` that puts a CPU tensor's values
where kernels may use them.
"""

import itertools
import math

import pytest
import tileferry
import torch
from torch._subclasses import FakeTensorMode
from torch.autograd import forward_ad

FLOAT8 = [torch.float8_e4m3fn, torch.float8_e5m2]
FLOATS = [torch.float64, torch.float32, torch.float16, torch.bfloat16, *FLOAT8]
OTHERS = [torch.bool, torch.uint8, torch.int32, torch.complex64, torch.complex128]


def outcome(scenario, copy, place):
    """The scenario's tensors as lists, or the start of its error."""
    torch.manual_seed(0)
    try:
        return [t.tolist() for t in scenario(copy, lambda *n: place(torch.rand(n)))]
    except RuntimeError as error:
        return str(error)[:50]


def through_a_broadcast(copy, draw):
    src = draw(4).requires_grad_()
    dst = copy(draw(3, 4), src)
    (dst * dst).sum().backward()
    return dst, src.grad


def into_a_view_with_a_history(copy, draw):
    old, src = draw(4, 4).requires_grad_(), draw(4, 2).requires_grad_()
    whole = draw(4, 4).mul_(old)
    copy(whole[1:3].T, src)
    first = torch.autograd.grad((whole**3).sum(), [old, src], create_graph=True)
    return whole, *first, *torch.autograd.grad(first[1].sum(), src)


def a_constant_over_a_history(copy, draw):
    old = draw(4).requires_grad_()
    copy(draw(4).mul_(old), draw(4)).sum().backward()
    return [old.grad]


def over_a_saved_tensor(copy, draw):
    weight, saved = draw(4).requires_grad_(), draw(4)
    loss = (weight * saved).sum()
    copy(saved[:2], draw(2))
    loss.backward()
    return [weight.grad]


def over_a_saved_parameter(copy, draw):
    weight = torch.nn.Parameter(draw(4))
    loss = (weight * weight).sum()
    with torch.no_grad():
        copy(weight, draw(4))
    loss.backward()
    return [weight.grad]


def into_a_leaf(copy, draw):
    return [copy(draw(4).requires_grad_(), draw(4))]


def into_a_view_of_a_leaf(copy, draw):
    return [copy(draw(4).requires_grad_()[:2], draw(2))]


def into_an_inference_tensor(copy, draw):
    with torch.inference_mode():
        dst = copy(draw(4), draw(4))
    return [copy(dst, draw(4))]


def with_a_tangent(copy, draw):
    with forward_ad.dual_level():
        dst = copy(draw(4), forward_ad.make_dual(draw(4), draw(4)))
        return forward_ad.unpack_dual(dst)


def counting_versions(copy, draw):
    dst = draw(4)
    before = dst._version
    copy(dst, draw(4))
    copy(dst, draw(4).requires_grad_())
    return [torch.tensor(dst._version - before)]


@pytest.mark.parametrize(
    "scenario",
    [
        through_a_broadcast,
        into_a_view_with_a_history,
        a_constant_over_a_history,
        over_a_saved_tensor,
        over_a_saved_parameter,
        into_a_leaf,
        into_a_view_of_a_leaf,
        into_an_inference_tensor,
        with_a_tangent,
        counting_versions,
    ],
)
def test_autograd_sees_what_it_sees_of_copy_(place, scenario):
    expected = outcome(scenario, torch.Tensor.copy_, place)
    assert outcome(scenario, tileferry.copy, place) == expected


def test_a_copy_with_a_gradient_runs_our_kernel(place):
    before = sum(tileferry.cache_info()[:2])
    tileferry.copy(place(torch.rand(4)), place(torch.rand(4)).requires_grad_())
    assert sum(tileferry.cache_info()[:2]) == before + 1


def test_a_refused_copy_leaves_no_history(place):
    dst, src = place(torch.zeros(4)), place(torch.ones(3)).requires_grad_()
    with pytest.raises(tileferry.Error, match="does not broadcast"):
        tileferry.copy(dst, src)
    assert not dst.requires_grad


@pytest.mark.parametrize(
    ("of", "to"),
    [
        *itertools.product(FLOATS, [*FLOAT8, torch.bool, torch.complex64]),
        *itertools.product(OTHERS, [torch.bool, torch.complex128]),
    ],
)
def test_converts_as_pytorch_does(place, of, to):
    # Every f16, so each tie of the 8-bit floats and both sides of their overflow.
    values = torch.arange(-(2**15), 2**15, 8).to(torch.int16).view(torch.float16)
    values = torch.cat([values.float(), torch.tensor([1e30, -1e30, math.nan])])
    src = place((values if of in FLOATS else values.nan_to_num().clamp(0, 99)).to(of))
    dst = tileferry.copy(place(torch.ones(len(values)).to(to)), src)
    torch.testing.assert_close(
        dst.to(torch.complex128),
        src.to(to).to(torch.complex128),
        rtol=0,
        atol=0,
        equal_nan=True,
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.int32])
def test_refuses_a_negated_view_of_any_type(place, dtype):
    plain, negated = (place(torch.ones(4, dtype=dtype)) for _ in range(2))
    for pair in itertools.permutations([plain, torch._neg_view(negated)]):
        with pytest.raises(tileferry.Error, match="conjugated or negated"):
            tileferry.copy(*pair)


def test_refuses_tensors_with_no_storage(place):
    good = place(torch.ones(4))
    freed, cut = (torch.ones(1 << 22, device=good.device)[-4:] for _ in range(2))
    freed.untyped_storage().resize_(0)
    cut.untyped_storage().resize_(64)
    fake = FakeTensorMode().from_tensor(torch.ones(1 << 22, device=good.device))[-4:]
    for bad in (freed, cut, fake):
        for pair in itertools.permutations([good, bad]):
            with pytest.raises(tileferry.Error, match="storage"):
                tileferry.copy(*pair)
    with pytest.raises(tileferry.Error, match="src has no storage"):
        tileferry.copy(good, good.to_sparse())
    assert good.tolist() == [1] * 4
