"""CuPy's work that goes to NVIDIA's libraries, against NumPy and SciPy."""

import cupy
import cupyx.scipy.sparse
import cupyx.scipy.sparse.linalg
import numpy as np
import scipy.sparse
import scipy.stats
from comparison import QUICK, close, finish, record

random = np.random.default_rng(1)
a, b = random.uniform(-1, 1, (24, 24)), random.uniform(-1, 1, (24, 7))
tall, stack = random.uniform(-1, 1, (30, 9)), random.uniform(-1, 1, (3, 6, 6))
definite = a @ a.T + 24 * np.eye(24)
scattered = scipy.sparse.random(24, 24, 0.2, "csr", rng=random)


def agree(name, got, want):
    """Within a thousand units of the last place of the greatest element, and of the same type."""
    got, want = np.atleast_1d(cupy.asnumpy(got)), np.atleast_1d(want)
    if got.dtype != want.dtype:
        return record(name, False, f"expected {want.dtype}, got {got.dtype}")
    units = 4 if want.dtype == np.float16 else 1000
    bound = units * float(np.finfo(want.dtype).eps) * np.abs(want).max()
    if want.dtype.kind == "c":
        got, want = (np.stack([it.real, it.imag]) for it in (got, want))
    close(name, got, want, bound)


def dense(name, function, *arrays, types=("float32", "float64")):
    for dtype in types[: 1 if QUICK else None]:
        typed = [(it + 1j * it[::-1] if "complex" in dtype else it).astype(dtype) for it in arrays]
        agree(f"{name}, {dtype}", function(cupy, *map(cupy.asarray, typed)), function(np, *typed))


def sparse(name, function):
    got = function(cupyx.scipy.sparse.csr_matrix(scattered), cupy.asarray(b))
    agree(name, got, function(scattered, b))


def distribution(name, samples, reference):
    chance = scipy.stats.kstest(samples.get(), reference.cdf).pvalue
    record(name, chance > 1e-3, f"Kolmogorov and Smirnov's test gives {chance:.2g}")


def rebuilt_from_eigenvectors(xp, matrix):
    """The vectors themselves have any sign, and are ill-conditioned where values lie close."""
    values, vectors = xp.linalg.eigh(matrix)
    return vectors * values @ vectors.T


ALL = ("float32", "float64", "complex64", "complex128")
dense("matmul", lambda xp, a, b: a @ b, a, b, types=(*ALL, "float16"))
dense("solve", lambda xp, a, b: xp.linalg.solve(a, b), definite, b, types=ALL)
dense("FFT", lambda xp, a: xp.fft.fft(a), a, types=ALL[2:])
sparse("sparse times dense", lambda s, b: s @ b)
distribution("uniform numbers", cupy.random.RandomState(1).random_sample(5000), scipy.stats.uniform)
if not QUICK:
    dense("transposed matmul", lambda xp, a, b: b.T @ a.T, a, b)
    dense("batched matmul", lambda xp, s: s @ s, stack, types=ALL)
    dense("dot", lambda xp, a: xp.dot(a[0], a[1]), a)
    dense("einsum", lambda xp, s: xp.einsum("bij,bkj->ik", s, s), stack)
    dense("inverse", lambda xp, a: xp.linalg.inv(a), definite, types=ALL)
    dense("batched inverse", lambda xp, s: xp.linalg.inv(s), stack + 4 * np.eye(6))
    dense("determinant", lambda xp, s: xp.linalg.det(s), stack)
    dense("Cholesky", lambda xp, a: xp.linalg.cholesky(a), definite)
    dense("QR", lambda xp, a: xp.linalg.qr(a)[0], tall, types=ALL)
    dense("singular values", lambda xp, a: xp.linalg.svd(a, compute_uv=False), tall, types=ALL)
    dense("pseudo-inverse", lambda xp, a: xp.linalg.pinv(a), tall)
    dense("least squares", lambda xp, a, b: xp.linalg.lstsq(a[:24], b, rcond=None)[0], tall, b)
    dense("eigenvalues", lambda xp, a: xp.linalg.eigvalsh(a), definite)
    dense("eigenvectors", rebuilt_from_eigenvectors, definite)
    dense("real FFT and back", lambda xp, a: xp.fft.irfft(xp.fft.rfft(a, axis=0) * 2, axis=0), tall)
    dense("FFT of a plane", lambda xp, a: xp.fft.fft2(a), tall, types=ALL[2:])
    dense("real FFT of a volume", lambda xp, s: xp.fft.rfftn(s), stack)
    sparse("sparse times a vector", lambda s, b: s @ b[:, 0])
    sparse("transposed sparse times dense", lambda s, b: s.T @ b)
    sparse("sparse times sparse", lambda s, _: (s @ s).toarray())
    sparse("sparse plus sparse", lambda s, _: (s + s.T).toarray())
    sparse("conversions", lambda s, _: s.tocsc().tocoo().tocsr().toarray())
    on_device = cupyx.scipy.sparse.csr_matrix(cupy.asarray(np.tril(definite)))
    solution = cupyx.scipy.sparse.linalg.spsolve_triangular(on_device, cupy.asarray(b))
    agree("sparse triangular solve", solution, np.linalg.solve(np.tril(definite), b))
    state = cupy.random.RandomState(2)
    distribution("normal numbers", state.standard_normal(5001, "float32"), scipy.stats.norm)
    distribution("log-normal numbers", state.lognormal(size=5000), scipy.stats.lognorm(1))
    distribution("exponential numbers", cupy.random.default_rng(3).exponential(size=5000), scipy.stats.expon)
finish()
