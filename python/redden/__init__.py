"""Translate NVIDIA machine code to AMD's, check translations with no GPU, and port source.

Every function releases the GIL while it works, so threads run in parallel.
"""

from ._errors import Error, InputError, RefusedError, ToolError
from ._kernels import Refusal, Translation, Verification, translate, verify
from ._native import VERSION as __version__
from ._porting import Diagnostic, Ported, port, port_tree
from ._scoring import Score, score

__all__ = [
    "Diagnostic",
    "Error",
    "InputError",
    "Ported",
    "Refusal",
    "RefusedError",
    "Score",
    "ToolError",
    "Translation",
    "Verification",
    "__version__",
    "port",
    "port_tree",
    "score",
    "translate",
    "verify",
]
