"""Loops that can be entered in the middle, which makes the flow of control irreducible."""

from collections.abc import Callable
from dataclasses import replace

from .expressions import U32
from .scope import MAX_DEPTH, Lines, Scope, Writer, braces, uniform_expressions

# How many jumps back a thread may take.
TRIPS = 4


def may_diverge(writer: Writer, scope: Scope) -> bool:
    """Whether ptxas can be trusted with a loop here that lanes enter at different points.

    When it optimises, ptxas 13.0 may not reconverge the warp after one, and yet take a loop around it for
    uniform. On hardware that gives wrong results. The random listings have such nests.
    """
    return not scope.in_uniform_loop or writer.build.ptxas_level == 0


def fits(writer: Writer, scope: Scope) -> bool:
    return scope.whole_block or may_diverge(writer, scope)


def statement(writer: Writer, scope: Scope) -> Lines:
    counter = writer.name("n")
    inner = scope.looped(counter, TRIPS)
    diverged = replace(inner.diverged(), in_uniform_loop=scope.in_uniform_loop)
    # Optimising, ptxas lets lanes share a counter that starts alike in all, though they part in the loop.
    # So either the counter seems to differ, or no branch nests in the loop.
    start = "TID & in->zero"
    if scope.whole_block and (writer.random.random() < 0.3 or not may_diverge(writer, scope)):
        # The block stays together, so the loop may hold barriers and warp operations.
        if writer.build.ptxas_level == 0:
            start = "0"
        elif writer.random.random() < 0.5:
            start, inner = "0", replace(inner, depth=MAX_DEPTH)
        body = jumps(writer, inner, counter, uniform_expressions(writer.random).condition)
    elif writer.random.random() < 0.25:
        body = switch_into_loop(writer, diverged, counter)
    else:
        body = jumps(writer, diverged, counter, writer.expressions(inner).condition)
    return braces("", [f"u32 {counter} = {start};", *body])


def part(writer: Writer, scope: Scope) -> Lines:
    """A piece of a loop. It marks the hash, so that every visit shows."""
    work = writer.block(scope) if writer.random.random() < 0.6 else writer.assignment(scope)
    return [f"hash = mix(hash, {writer.random.getrandbits(16)});", *work]


def jumps(writer: Writer, scope: Scope, counter: str, condition: Callable[[], str]) -> Lines:
    """Labelled parts with jumps among them. The jumps back make loops that nest or overlap."""
    random = writer.random
    labels = [writer.name("part") for _ in range(random.randint(2, 4))]
    entries = random.sample(labels[1:], random.randint(1, len(labels) - 1))
    lines = [f"if ({condition()}) goto {label};" for label in entries]
    for number, label in enumerate(labels):
        lines += braces(f"{label}:", part(writer, scope))
        if label == labels[-1]:
            again = random.choice(["", f" && {condition()}"])
            lines.append(f"if (++{counter} < {TRIPS} + in->zero{again}) goto {labels[0]};")
        elif random.random() < 0.4:
            lines.append(
                f"if ({condition()} && ++{counter} < {TRIPS}) goto {random.choice(labels[: number + 1])};"
            )
        elif random.random() < 0.3:
            lines.append(f"if ({condition()}) goto {random.choice(labels[number + 1 :])};")
    return lines


def switch_into_loop(writer: Writer, scope: Scope, counter: str) -> Lines:
    """Duff's device."""
    inner = replace(scope, exits=[*scope.exits, "break;", "continue;"])
    make, count = writer.expressions(scope), writer.random.randint(2, 4)
    parts = [line for case in range(count) for line in braces(f"case {case}:", part(writer, inner))]
    loop = braces("do", parts, f" while (++{counter} < {make.variable(U32)} % {TRIPS + 1});")
    return braces(f"switch ({make.variable(U32)} % {count})", loop)
