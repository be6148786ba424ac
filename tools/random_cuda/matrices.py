"""Statements with mma.sync and ldmatrix. The factors are small whole numbers, so every result is exact."""

from dataclasses import dataclass

from .expressions import U32
from .scope import Lines, Scope, Writer, braces


@dataclass(frozen=True)
class Product:
    function: str
    # The array of `Inputs` that holds its factors.
    factors: str
    # Transposing moves 16 bits at a time, which would cut a wider element in two.
    may_transpose: bool = True


# Repeats are weights.
PRODUCTS = [
    *[Product("mma_f16_k16", "whole_f16")] * 3,
    Product("mma_f16_k8", "whole_f16"),
    Product("mma_f16_to_f16", "whole_f16"),
    Product("mma_bf16", "whole_bf16"),
    Product("mma_tf32", "whole_tf32", may_transpose=False),
    Product("mma_s8", "of_u32"),
    Product("mma_u8_s8", "of_u32"),
]


def load(writer: Writer, product: Product, tile: str, words: int, count: int) -> str:
    """At least `count` matrices, each of whose rows is any four aligned words of a tile."""
    random = writer.random
    count = random.choice([size for size in (1, 2, 4) if size >= count])
    transposed = "_transposed" if product.may_transpose and random.random() < 0.4 else ""
    row = random.choice([f"TID + {random.randrange(32)}", f"hash >> {random.randrange(24)}"])
    return f"load_x{count}{transposed}({tile} + ({row}) % {words // 4} * 4)"


def gather(writer: Writer, product: Product) -> str:
    """A fragment from global memory."""
    shifts = writer.random.sample(range(27), 4)
    words = [f"in->{product.factors}[(hash >> {shift}) % INPUTS]" for shift in shifts]
    return f"Fragment{{{{{', '.join(words)}}}}}"


def report(writer: Writer, scope: Scope, fragment: str) -> Lines:
    words = [f"{fragment}.word[{index}]" for index in range(4)]
    return writer.update(scope, "mix(mix(mix({}, {}), {}), {})".format(*words), U32)


def statement(writer: Writer, scope: Scope) -> Lines:
    random = writer.random
    product, tile, words = random.choice(PRODUCTS), writer.name("s"), writer.threads
    shared = random.random() < 0.6

    def factor(count: int) -> str:
        from_tile = shared and random.random() < 0.8
        return load(writer, product, tile, words, count) if from_tile else gather(writer, product)

    a, counter = writer.name("fragment"), writer.name("n")
    # Two products that share a factor make the one wider product that other GPUs have.
    sums = [writer.name("fragment") for _ in range(random.randint(1, 2))]
    step = [f"Fragment {a} = {factor(4)};"]
    step += [f"{sum} = {product.function}({a}, {factor(random.randint(1, 2))}, {sum});" for sum in sums]
    lines = [f"Fragment {sum} = {{}};" for sum in sums]
    if random.random() < 0.5:
        head = f"for (u32 {counter} = 0; {counter} <= uniforms.a % 3; {counter}++)"
        step = ["#pragma unroll 1", *braces(head, [*step, f"hash = mix(hash, {counter});"])]
    lines += step + [line for sum in sums for line in report(writer, scope, sum)]
    if shared:
        fill = f"{tile}[TID] = in->{product.factors}[hash % INPUTS];"
        lines = [f"SHARED __align__(16) u32 {tile}[{words}];", fill, "barrier();", *lines, "barrier();"]
    return braces("", lines)
