"""Holding a program's results on the device against those on the CPU."""

import sys

import numpy as np

QUICK = "--quick" in sys.argv[1:]
_outcomes = []


def record(name, passed, detail):
    _outcomes.append(passed)
    print(f"{'ok  ' if passed else 'FAIL'} {name}: {detail}", flush=True)


def _compare(name, got, want, is_right):
    got, want = np.asarray(got), np.asarray(want)
    if got.shape != want.shape or want.size == 0:
        return record(name, False, f"expected the shape {want.shape}, got {got.shape}")
    right, detail = is_right(got, want)
    if not right.all():
        at = tuple(map(int, np.unravel_index(np.argmin(right), right.shape)))
        detail = f"{np.sum(~right)} of {right.size} differ; at {at} expected {want[at]}, got {got[at]}"
    record(name, bool(right.all()), detail)


def same(name, got, want):
    """Equal in type and value, down to the sign of a zero."""

    def is_right(got, want):
        right = (got == want) & (got.dtype == want.dtype)
        if want.dtype.kind == "f":
            right &= np.signbit(got) == np.signbit(want)
        return right, f"{want.size} the same"

    _compare(name, got, want, is_right)


def close(name, got, want, bound):
    """No further apart than `bound`, which is one number or one for each element. A NaN is never close."""

    def is_right(got, want):
        error = np.abs(got.astype(np.float64) - want)
        share = np.max(error / np.maximum(bound, np.finfo(np.float64).tiny))
        return error <= bound, f"{want.size} within {share:.2g} of the bound"

    _compare(name, got, want, is_right)


def finish():
    """Ends the script, which fails if anything differed or nothing was compared."""
    sys.exit(0 if _outcomes and all(_outcomes) else 1)
