"""Copies in which PyTorch's autograd, or a subclass of its tensors, has a say.

PyTorch runs its own `copy_`, with all of its checks and records. Only the last step,
which moves the elements, becomes TileFerry's kernel.
"""

from typing import Any

import torch
from torch.utils import _python_dispatch

from tileferry import _core


class _ReplaceKernel(_python_dispatch.TorchDispatchMode):  # type: ignore[misc]
    """Catches `copy_` below autograd. `stand_in` is how PyTorch knows `src`."""

    def __init__(self, src: Any, stand_in: Any, stream: object) -> None:
        super().__init__()
        self.src, self.stand_in, self.stream = src, stand_in, stream
        self.has_copied = False

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        # Skipping it would import it, which takes seconds.
        return False

    def __torch_dispatch__(
        self, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        # Later calls copy tangents, which PyTorch's own kernel may do.
        if func is not torch.ops.aten.copy_.default or self.has_copied:
            return func(*args, **(kwargs or {}))
        self.has_copied = True
        dst, src = args[:2]
        _core.launch(dst, self.src if src is self.stand_in else src, self.stream)
        return dst


def copy(dst: Any, src: Any, stream: object) -> None:
    """At least one of the two is PyTorch's."""
    if not isinstance(dst, torch.Tensor):
        if src.requires_grad and torch.is_grad_enabled():
            raise _core.Error(
                "src requires a gradient, which cannot flow back from another "
                "library's array; copy src.detach()"
            )
        _core.launch(dst, src, stream)
        return
    # To autograd, another library's array is a constant.
    stand_in = src if isinstance(src, torch.Tensor) else torch.zeros((), device="cpu")
    # Unlike `with`, these two change no state that other threads share.
    _python_dispatch._push_mode(_ReplaceKernel(src, stand_in, stream))
    try:
        dst.copy_(stand_in)
    finally:
        _python_dispatch._pop_mode()
