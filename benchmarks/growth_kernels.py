"""Sources of kernels whose control flow is hard on a compiler, in any size."""

from collections.abc import Callable

FUNCTION = "__device__ __noinline__ unsigned"


def kernel(body: str) -> str:
    head = "__global__ void k(unsigned *out, const unsigned *in)"
    return f"{head} {{ unsigned v = in[threadIdx.x];\n{body}\nout[threadIdx.x] = v; }}\n"


def virtual_classes(count: int) -> str:
    source = "struct Node { __device__ virtual unsigned f(unsigned) const = 0; };\n"
    for n in range(count):
        body = f"return left ? left->f(v + {n}) * {2 * n + 3} + right->f(v) : v;"
        method = f"__device__ unsigned f(unsigned v) const {{ {body} }}"
        source += f"struct N{n} : Node {{ Node *left, *right; {method} }};\n"
    made = "".join(f"nodes[{n}] = new N{n}();" for n in range(count))
    source += f"__global__ void make(Node **nodes) {{ {made} }}\n"
    return source + kernel("v = ((Node **)in)[threadIdx.x]->f(v);")


def levels_of_calls(count: int) -> str:
    source = f"{FUNCTION} f0(unsigned v) {{ return v * 33 + (v >> 5); }}\n"
    for level in range(count):
        calls = "".join(f"if (v % {n} == 0) v = f{level}(v + {n}) ^ {level};" for n in (3, 5, 7))
        source += f"{FUNCTION} f{level + 1}(unsigned v) {{ {calls} return v; }}\n"
    return source + kernel(f"v = f{count}(v);")


def divergent_shuffles(count: int) -> str:
    step = "if (v >> {} & 1) v += __shfl_xor_sync(__activemask(), v, {}); v = v * 33 + 1;\n"
    return kernel("".join(step.format(n % 29, n % 31 + 1) for n in range(count)))


def cases(count: int) -> str:
    arms = "".join(f"case {n}: v = v * {2 * n + 3} + (v >> {n % 20 + 1}); break;\n" for n in range(count))
    return kernel(
        f'_Pragma("unroll 1") for (int s = 0; s < in[64]; s++) switch (in[threadIdx.x + s]) {{ {arms} }}'
    )


# Each with the smaller of the two sizes that are timed.
KINDS: dict[str, tuple[Callable[[int], str], int]] = {
    "virtual classes": (virtual_classes, 5),
    "levels of calls": (levels_of_calls, 7),
    "divergent shuffles": (divergent_shuffles, 120),
    "cases of a switch": (cases, 100),
}
