"""Branches and loops. Every jump back spends a counter, so every kernel ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from .code import HASH, OWN_OUTPUT
from .scope import Scope, Writer

TRIPS = 3


def negated(condition: str) -> str:
    return condition[1:] if condition[0] == "!" else f"!{condition}"


@contextmanager
def divergence(writer: Writer, scope: Scope) -> Iterator[Scope]:
    """A region in which lanes part. They meet again after it if they must, and sometimes if not."""
    code = writer.code
    if scope.mask is None and code.random.random() < 0.4:
        yield scope
        return
    after = code.label()
    code.emit(f"BSSY B{scope.barriers}, `({after})")
    yield replace(scope.diverged(), barriers=scope.barriers + 1)
    code.emit(f"BSYNC B{scope.barriers}")
    code.place(after)


@contextmanager
def region(writer: Writer, scope: Scope) -> Iterator[Scope]:
    """One that the block goes through together, so that it may hold barriers, or one in which lanes part."""
    if scope.whole_block and writer.code.random.random() < 0.3:
        yield scope
    else:
        with divergence(writer, scope) as inner:
            yield inner


def arms(writer: Writer, condition: str, first: Scope, second: Scope | None) -> None:
    code = writer.code
    otherwise, end = code.label(), code.label()
    code.jump(otherwise, negated(condition))
    writer.block(first if first.mask else first.leaving_to(otherwise, end))
    if second:
        code.jump(end)
    code.place(otherwise)
    if second:
        writer.block(second)
    code.place(end)


def branch(writer: Writer, scope: Scope) -> None:
    with region(writer, scope) as inner:
        second = inner if writer.code.random.random() < 0.7 else None
        arms(writer, writer.values.condition(inner.whole_block), inner, second)


def warp_branch(writer: Writer, scope: Scope) -> None:
    """A divergent branch whose arms know their lanes."""
    code = writer.code
    taken, others = code.lasting(), code.lasting()
    condition = writer.values.condition()
    code.emit(
        f"WARPSYNC {scope.mask}",
        f"VOTE.ANY {taken}, PT, {condition}",
        f"LOP3.LUT {others}, {taken}, {scope.mask}, RZ, 0xc, !PT",
        f"LOP3.LUT {taken}, {taken}, {scope.mask}, RZ, 0xc0, !PT",
    )
    with divergence(writer, scope) as inner:
        arms(writer, condition, replace(inner, mask=taken), replace(inner, mask=others))


def new_counter(writer: Writer, scope: Scope) -> str:
    """How many more rounds a thread may start."""
    code, counter = writer.code, writer.code.lasting()
    if scope.whole_block or code.random.random() < 0.5:
        code.emit(f"MOV {counter}, {TRIPS:#x}")
    else:
        code.emit(f"LOP3.LUT {counter}, {writer.values.variable()}, {TRIPS:#x}, RZ, 0xc0, !PT")
    return counter


def jump_back(writer: Writer, scope: Scope, counter: str, label: str) -> None:
    code = writer.code
    also = writer.values.condition(scope.whole_block) if code.random.random() < 0.5 else "PT"
    code.emit(f"IADD3 {counter}, {counter}, -0x1, RZ", f"ISETP.GT.AND P6, PT, {counter}, RZ, {also}")
    code.jump(label, "P6")


def loop(writer: Writer, scope: Scope) -> None:
    code = writer.code
    with region(writer, scope) as inner:
        counter, head, latch, end = new_counter(writer, inner), code.label(), code.label(), code.label()
        code.place(head)
        writer.block((inner if inner.mask else inner.leaving_to(latch, end)).looped(TRIPS))
        code.place(latch)
        jump_back(writer, inner, counter, head)
        code.place(end)


def labelled_parts(writer: Writer, scope: Scope, loops: bool) -> None:
    """Parts with jumps among them. Jumps back make loops with several entries, which nest or overlap."""
    code, random = writer.code, writer.code.random
    with region(writer, scope) as inner:
        counter = new_counter(writer, inner) if loops else None
        labels = [code.label() for _ in range(random.randint(2, 4))]
        end = code.label()
        for label in random.sample(labels[1:], random.randint(1, len(labels) - 1)):
            code.jump(label, writer.values.condition(inner.whole_block))
        for number, label in enumerate(labels):
            later = [*labels[number + 1 :], end]
            code.place(label)
            writer.block((inner if inner.mask else inner.leaving_to(*later)).looped(TRIPS if loops else 1))
            if counter and label == labels[-1]:
                jump_back(writer, inner, counter, labels[0])
            elif counter and random.random() < 0.4:
                jump_back(writer, inner, counter, random.choice(labels[: number + 1]))
            elif len(later) > 1 and not loops and random.random() < 0.5:
                code.jump(end)
            elif len(later) > 1 and random.random() < 0.5:
                code.jump(random.choice(later[1:]), writer.values.condition(inner.whole_block))
        code.place(end)


def several_entries(writer: Writer, scope: Scope) -> None:
    labelled_parts(writer, scope, loops=True)


def several_ways(writer: Writer, scope: Scope) -> None:
    labelled_parts(writer, scope, loops=False)


def leave(writer: Writer, scope: Scope) -> None:
    """Break, continue or goto. The lanes that go withdraw from the convergence barriers that they miss."""
    code = writer.code
    target, condition = code.random.choice(scope.targets), writer.values.condition()
    code.emit(*(f"@{condition} BREAK B{barrier}" for barrier in range(target.barriers, scope.barriers)))
    code.jump(target.label, condition)


def early_exit(writer: Writer, scope: Scope) -> None:
    values = writer.values
    writer.code.emit(
        f"LOP3.LUT P6, RZ, {HASH}, {values.literal('bit')}, RZ, 0xc0, !PT",
        f"PLOP3.LUT P6, PT, P6, {values.condition()}, PT, 0x80, 0x0",
        f"@P6 STG.E [{OWN_OUTPUT}.64], {HASH}",
        "@P6 EXIT",
    )
