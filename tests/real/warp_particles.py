"""Warp's kernels on the GPU, against its CPU device. Its library is stripped, with a static cudart."""

import numpy as np
import warp as wp
from comparison import close, finish, same

COUNT = 1000
random = np.random.default_rng(1)
START = random.uniform(-1, 1, (COUNT, 3)).astype(np.float32)
KEYS = random.integers(0, 1000, COUNT).astype(np.int32)


@wp.kernel
def orbit(x: wp.array(dtype=wp.vec3), v: wp.array(dtype=wp.vec3), dt: float):
    i = wp.tid()
    v[i] = v[i] - x[i] * dt / (wp.length(x[i]) + 1.0)
    x[i] = x[i] + v[i] * dt


@wp.kernel
def energy(x: wp.array(dtype=wp.vec3), total: wp.array(dtype=float)):
    wp.atomic_add(total, 0, wp.sin(wp.dot(x[wp.tid()], x[wp.tid()])))


def simulate(device):
    with wp.ScopedDevice(device):
        x, v = wp.array(START, dtype=wp.vec3, requires_grad=True), wp.zeros(COUNT, dtype=wp.vec3)
        for _ in range(10):
            wp.launch(orbit, COUNT, [x, v, 0.1])
        total = wp.zeros(1, dtype=float, requires_grad=True)
        with wp.Tape() as tape:
            wp.launch(energy, COUNT, [x, total])
        tape.backward(total)
        # This one is among the kernels that its library carries.
        sums = wp.zeros(COUNT, dtype=int)
        wp.utils.array_scan(wp.array(KEYS), sums)
        return x.numpy(), total.numpy(), x.grad.numpy(), sums.numpy()


got, want = simulate("cuda:0"), simulate("cpu")
close("positions", got[0], want[0], 1e-5)
close("energy", got[1], want[1], 1e-5 * COUNT)
close("its gradient", got[2], want[2], 1e-4)
same("a scan", got[3], want[3])
finish()
