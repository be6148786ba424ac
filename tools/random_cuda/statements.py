"""Random statements, functions and kernels, free of races and deadlocks by construction."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from . import halves, matrices, permutes, pipelines, several_entries
from .builds import build_of
from .expressions import I32, INTEGERS, TYPES, U32, U64, Array, Expressions, Type, Value, digest
from .scope import (
    FIRST_ARCH_WITH_ALL_FEATURES,
    MAX_DEPTH,
    UNIFORMS,
    Feature,
    Lines,
    Scope,
    braces,
    uniform_expressions,
)

INPUTS = [Array(f"in->of_{type}", type, 64) for type in dict.fromkeys(TYPES)]
# Loops and calls stop nesting where a statement would run about this often.
MAX_REPEATS = 60


@dataclass(frozen=True)
class Function:
    name: str
    result: Type
    parameters: list[Type]
    takes_mask: bool


class Program:
    """The program of one seed."""

    def __init__(self, seed: int, arch: int) -> None:
        self.seed = seed
        self.random = Random(seed)
        self.build = build_of(seed)
        self.features = set(self.random.sample(list(Feature), self.random.choice([0, 1, 1, 2, 2, 3])))
        if arch < FIRST_ARCH_WITH_ALL_FEATURES:
            self.features &= {Feature.SEVERAL_ENTRIES, Feature.PERMUTES}
        partial_warps = [] if Feature.MATRICES in self.features else [40, 77]
        self.threads = self.random.choice([32, 64, 64, 96, 128, *partial_warps])
        # Unoptimised code is several times as long, and the features' statements are long too.
        self.is_small = self.build.debug or bool(self.features)
        self.functions: list[Function] = []
        self.names = 0
        self.budget = 0

    def text(self) -> str:
        functions = self.random.randrange(2 if self.is_small else 4)
        lines = [line for _ in range(functions) for line in self.function()]
        signature = "(const Inputs* in, Outputs* out, Uniforms uniforms)"
        lines += braces(f"INLINE void body{signature}", self.kernel_body())
        lines.append(f"__global__ void kernel{signature} {{ body(in, out, uniforms); }}")
        blocks = self.random.randint(1, 3)
        lines.append(f"const Program program = {{{self.seed}, {blocks}, {self.threads}, kernel, body}};")
        return "\n".join([f"namespace seed_{self.seed} {{", *lines, "}\n"])

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def expressions(self, scope: Scope) -> Expressions:
        values = [*scope.variables, *scope.variables, *scope.constants]
        return Expressions(
            self.random, values, [*scope.arrays, *scope.arrays, *self.random.sample(INPUTS, 2)]
        )

    def declare(self, count: int, start: str) -> tuple[Lines, list[Value], list[Array]]:
        """Variables and local arrays, with contents that differ from thread to thread."""
        types = [self.random.choice(TYPES) for _ in range(count)]
        variables = [Value(self.name("v"), type) for type in types]
        lines = [f"u32 hash = mix({self.random.getrandbits(31)}, {start});"]
        for n, variable in enumerate(variables):
            lines.append(
                f"{variable.type} {variable.text} = in->of_{variable.type}[hash >> {26 - 3 * n} & 63];"
            )
        arrays = [
            Array(
                self.name("a"),
                self.random.choice([U32, self.random.choice(TYPES)]),
                self.random.randint(2, 12),
            )
            for _ in range(self.random.choice([0, 1, 1, 2]))
        ]
        for array in arrays:
            lines.append(f"{array.type} {array.name}[{array.length}];")
            fill = f"{array.name}[i] = in->of_{array.type}[(hash + i) & 63];"
            lines.append(f"for (u32 i = 0; i < {array.length}; i++) {fill}")
        return lines, [*variables, Value("hash", U32)], arrays

    def function(self) -> Lines:
        parameters = [
            Value(self.name("p"), self.random.choice(TYPES)) for _ in range(self.random.randint(1, 4))
        ]
        types = [parameter.type for parameter in parameters]
        function = Function(
            self.name("function"), self.random.choice(TYPES), types, self.random.random() < 0.3
        )
        body, variables, arrays = self.declare(2, digest(parameters[0]))
        mask = "mask" if function.takes_mask else None
        linkage = "CALLED" if self.random.random() < 0.8 else "INLINE"
        scope = Scope(
            [*variables, *parameters], [Value("TID", U32)], arrays, ["word"], mask, depth=1, repeats=6
        )
        scope = replace(scope, in_uniform_loop=linkage == "INLINE")

        def leave() -> str:
            return f"{{ *word ^= hash; return {self.expressions(scope).of(function.result)}; }}"

        self.budget = self.random.randint(3, 9)
        body += self.top_level(replace(scope, returns=[leave()]))
        body += [*self.summary(scope), leave()]
        self.functions.append(function)
        declared = ["const Inputs* in", "u32* word", *(["u32 mask"] if mask else [])]
        declared += [f"{parameter.type} {parameter.text}" for parameter in parameters]
        return braces(f"{linkage} {function.result} {function.name}({', '.join(declared)})", body)

    def kernel_body(self) -> Lines:
        threads = self.threads
        body = [f"SHARED u32 own[{threads}];", f"u32 id = BLOCK * {threads} + TID;", "own[TID] = id;"]
        mask = "0xffffffffu"
        if threads % 32:
            body.append(f"u32 present = TID < {threads & ~31} ? {mask} : {(1 << threads % 32) - 1:#x}u;")
            mask = "present"
        declarations, variables, arrays = self.declare(self.random.randint(4, 8), "id")
        constants = [Value("TID", U32), Value("id", U32), *self.random.sample(UNIFORMS, 2)]
        leave = "{ out->results[id][15] = hash; return; }"
        words = ["&own[TID]", "&out->slots[id]"]
        scope = Scope(variables, constants, arrays, words, mask, whole_block=True, returns=[leave])
        self.budget = self.random.randint(6, 16) if self.is_small else self.random.randint(12, 36)
        body += [*declarations, *self.top_level(scope), *self.summary(replace(scope, variables=[]))]
        for n, variable in enumerate([*variables, Value("own[TID]", U32)]):
            bits = f"bits({variable.text})" if variable.type.is_float else variable.text
            body.append(f"out->results[id][{n}] = {bits};")
        return body

    def summary(self, scope: Scope) -> Lines:
        """Makes the hash depend on everything in scope."""
        lines = [f"hash = mix(hash, {digest(value)});" for value in scope.variables if value.text != "hash"]
        for array in scope.arrays:
            element = digest(Value(f"{array.name}[i]", array.type))
            lines.append(f"for (u32 i = 0; i < {array.length}; i++) hash = mix(hash, {element});")
        return lines

    def top_level(self, scope: Scope) -> Lines:
        """A function's statements. Threads stay together at first; later ones may return early."""
        lines: Lines = []
        total = self.budget
        while self.budget > 0:
            if scope.mask and self.budget < total / 3:
                scope = scope.diverged()
            elif scope.mask and self.budget < total / 2 and self.random.random() < 0.2:
                leaving, staying = self.name("c"), self.name("m")
                lines += [
                    f"bool {leaving} = {self.rare(scope)};",
                    f"u32 {staying} = ballot({scope.mask}, !{leaving});",
                    f"if ({leaving}) {scope.returns[0]}",
                ]
                scope = replace(scope, mask=staying, whole_block=False)
            lines += self.statement(scope if scope.mask else replace(scope, exits=scope.returns))
        return lines

    def block(self, scope: Scope) -> Lines:
        inner = replace(scope, depth=scope.depth + 1)
        count = self.random.randint(1, 3)
        return [line for n in range(count) if n == 0 or self.budget > 0 for line in self.statement(inner)]

    def statement(self, scope: Scope) -> Lines:
        self.budget -= 1
        nests = scope.depth < MAX_DEPTH and self.budget > 0
        loops = nests and scope.repeats * 4 <= MAX_REPEATS
        together = scope.mask is not None
        choices: list[tuple[Callable[[Scope], Lines], float]] = [
            (self.assignment, 9),
            (self.store, 2),
            (self.jump, 4 * bool(scope.exits)),
            (self.call, 2.5 * (scope.repeats * 4 <= MAX_REPEATS)),
            (self.global_atomic, 0.5 * (len(scope.words) > 1)),
            (self.branch, 3 * nests),
            (self.switch, 1 * nests),
            (self.skip, 0.5 * nests),
            (self.loop, 2.5 * loops),
            (self.warp_operation, 4 * together),
            (self.warp_branch, 1.5 * (together and nests)),
            (self.warp_loop, 1 * (together and loops)),
            (self.exchange, 2.5 * scope.whole_block),
            (self.uniform_region, 1.5 * (scope.whole_block and loops)),
        ]
        featured = [
            (
                Feature.SEVERAL_ENTRIES,
                several_entries.statement,
                9 * (loops and several_entries.fits(self, scope)),
            ),
            (Feature.PERMUTES, permutes.statement, 12),
            (Feature.HALVES, halves.statement, 16),
            (Feature.PIPELINES, pipelines.statement, 20 * (scope.whole_block and loops)),
            (Feature.MATRICES, matrices.statement, 10 * scope.whole_block),
        ]
        choices += [
            (partial(make, self), weight) for feature, make, weight in featured if feature in self.features
        ]
        (make,) = self.random.choices([make for make, _ in choices], [weight for _, weight in choices])
        return make(scope)

    def update(self, scope: Scope, text: str, type: Type) -> Lines:
        """Lets a value reach the output, and steer what follows."""
        value = Value(self.name("t"), type)
        target = self.random.choice(scope.variables)
        lines = [f"{type} {value.text} = {text};", f"hash = mix(hash, {digest(value)});"]
        if target.text != "hash":
            lines.append(f"{target.text} = {Expressions(self.random, [value], []).variable(target.type)};")
        return [f"{{ {' '.join(lines)} }}"]

    def assignment(self, scope: Scope) -> Lines:
        target = self.random.choice(scope.variables)
        value = self.expressions(scope).of(target.type, self.random.randint(1, 3))
        if target.type.is_float:
            line = f"{target.text} = {value};"
        else:
            # Keeping the old value in play stops variables from decaying to zero.
            wide = target.type.wrapping
            line = f"{target.text} = ({wide}){target.text} {self.random.choice('+-^')} ({wide}){value};"
        return [line, f"hash = mix(hash, {digest(target)});"] if self.random.random() < 0.4 else [line]

    def store(self, scope: Scope) -> Lines:
        make = self.expressions(scope)
        if scope.arrays and self.random.random() < 0.7:
            array = self.random.choice(scope.arrays)
            return [f"{make.element(array)} = {make.of(array.type)};"]
        return [f"*{self.word(scope)} += {make.of(U32)};"]

    def word(self, scope: Scope) -> str:
        """A pointer into local, shared or global memory; sometimes which is known only at run time."""
        make = self.expressions(scope)
        words = [*scope.words, *(f"&{make.element(array)}" for array in scope.arrays if array.type == U32)]
        if len(words) > 1 and self.random.random() < 0.3:
            first, second = self.random.sample(words, 2)
            return f"({make.condition(0)} ? {first} : {second})"
        return self.random.choice(words)

    def rare(self, scope: Scope) -> str:
        return f"(hash % 3 == 0 && {self.expressions(scope).condition(0)})"

    def jump(self, scope: Scope) -> Lines:
        jump = self.random.choice(scope.exits)
        return [
            f"if ({self.rare(scope) if 'return' in jump else self.expressions(scope).condition()}) {jump}"
        ]

    def call(self, scope: Scope) -> Lines:
        callable_here = [function for function in self.functions if scope.mask or not function.takes_mask]
        if not callable_here:
            return self.assignment(scope)
        function = self.random.choice(callable_here)
        arguments = ["in", self.word(scope), *([str(scope.mask)] if function.takes_mask else [])]
        arguments += [self.expressions(scope).of(type, 1) for type in function.parameters]
        return self.update(scope, f"{function.name}({', '.join(arguments)})", function.result)

    def global_atomic(self, scope: Scope) -> Lines:
        operation, counters, type = self.random.choice(
            [("add", "sums", U32), ("max", "maxima", U32), ("add", "wide_sums", U64)]
        )
        make = self.expressions(scope)
        counter = make.element(Array(f"out->{counters}", type, 8))
        return [f"atomic_{operation}<{type}>(&{counter}, {make.of(type)});"]

    def branch(self, scope: Scope) -> Lines:
        lines = braces(f"if ({self.expressions(scope).condition()})", self.block(scope.diverged()))
        return lines + (braces("else", self.block(scope.diverged())) if self.random.random() < 0.5 else [])

    def switch(self, scope: Scope) -> Lines:
        count, stride = self.random.choice([(3, 1), (4, 7), (5, 1), (8, 1), (14, 1)])
        inner = replace(scope.diverged(), exits=[*scope.exits, "break;"])
        body: Lines = []
        for label in [*(f"case {n * stride}:" for n in range(count - 1)), "default:"]:
            arm = self.block(inner) if self.random.random() < 2 / count else self.assignment(inner)
            body += braces(label, arm, " break;" if self.random.random() < 0.8 else "")
        # nvcc makes jump tables only where it cannot see the selector's range.
        bound = self.random.choice([str(count), *[f"({count} + in->zero)"] * 2])
        return braces(f"switch ({self.expressions(scope).of(U32, 1)} % {bound} * {stride})", body)

    def skip(self, scope: Scope) -> Lines:
        """A region that goto leaves from any depth."""
        label = self.name("past")
        inner = replace(scope.diverged(), exits=[*scope.exits, f"goto {label};", f"goto {label};"])
        return [*braces("", self.block(inner) + self.block(inner)), f"{label}:;"]

    def loop(self, scope: Scope) -> Lines:
        counter, trips = self.name("n"), self.random.randint(2, 7)
        limit = self.random.choice([str(trips), *[f"{self.expressions(scope).of(U32, 1)} % {trips + 1}"] * 2])
        inner = replace(scope.diverged().looped(counter, trips), exits=[*scope.exits, "break;", "continue;"])
        if self.random.random() < 0.3:
            again = f" while (++{counter} < {trips} && {self.expressions(scope).condition()});"
            return braces("", [f"u32 {counter} = 0;", *braces("do", self.block(inner), again)])
        pragma = self.random.choice([[], ["#pragma unroll 1"], ["#pragma unroll 1"]])
        return pragma + braces(
            f"for (u32 {counter} = 0; {counter} < {limit}; {counter}++)", self.block(inner)
        )

    def warp_operation(self, scope: Scope) -> Lines:
        make, pick = self.expressions(scope), self.random.choice
        roll = self.random.random()
        if roll < 0.5:
            type, width = pick([U32, U32, I32, U64]), pick([32, 32, 16, 8, 4])
            shuffle = pick(["shuffle", "shuffle_up", "shuffle_down", "shuffle_xor"])
            lane = pick([str(self.random.randrange(1, width)), f"{make.variable(U32)} % {width}"])
            return self.update(
                scope, f"{shuffle}<{type}>({scope.mask}, {make.of(type, 1)}, {lane}, {width})", type
            )
        if roll < 0.8:
            vote = pick(["ballot", "ballot", "vote_any", "vote_all"])
            return self.update(scope, f"{vote}({scope.mask}, {make.condition()})", U32)
        if roll < 0.9 or "&own[TID]" not in scope.words:
            operand = make.of(U32, 1)
            call = pick([f"match({scope.mask}, {operand} % 5)", f"warp_sum({scope.mask}, {operand})"])
            return self.update(scope, call, U32)
        leader = f"own[TID - LANE + first({scope.mask}) - 1]"
        meet = f"warp_barrier({scope.mask});"
        return [f"own[TID] ^= {make.of(U32, 1)};", meet, *self.update(scope, leader, U32), meet]

    def warp_branch(self, scope: Scope) -> Lines:
        """A divergent branch whose arms know their lanes."""
        taken, lanes = self.name("c"), self.name("m")
        arm = replace(scope, whole_block=False)
        return braces(
            "",
            [
                f"bool {taken} = {self.expressions(scope).condition()};",
                f"u32 {lanes} = ballot({scope.mask}, {taken});",
                *braces(f"if ({taken})", self.block(replace(arm, mask=lanes))),
                *braces("else", self.block(replace(arm, mask=f"({scope.mask} & ~{lanes})"))),
            ],
        )

    def warp_loop(self, scope: Scope) -> Lines:
        """A loop that lanes leave one by one, while the rest go on working together."""
        counter, lanes, stays = self.name("n"), self.name("m"), self.name("c")
        inner = replace(scope.looped(counter, 4), mask=lanes, whole_block=False)
        body = [
            *self.block(inner),
            f"bool {stays} = {self.expressions(inner).condition()};",
            f"{lanes} = ballot({lanes}, {stays});",
            f"if (!{stays}) break;",
            *(self.block(inner) if self.random.random() < 0.5 else []),
        ]
        head = f"for (u32 {counter} = 0, {lanes} = {scope.mask}; {counter} < 4; {counter}++)"
        return ["#pragma unroll 1", *braces(head, body)]

    def uniform_region(self, scope: Scope) -> Lines:
        """A branch or loop that the whole block takes alike, so that it may hold barriers."""
        uniform = uniform_expressions(self.random)
        if self.random.random() < 0.4:
            return braces(f"if ({uniform.condition()})", self.block(scope)) + braces(
                "else", self.block(scope)
            )
        counter = self.name("n")
        head = f"for (u32 {counter} = 0; {counter} <= {uniform.of(U32, 1)} % 4; {counter}++)"
        return braces(head, self.block(scope.looped(counter, 4)))

    def exchange(self, scope: Scope) -> Lines:
        """Threads pass values through shared memory or a counting barrier."""
        make, roll = self.expressions(scope), self.random.random()
        if roll < 0.2:
            return self.update(
                scope, f"barrier_{self.random.choice(['count', 'or'])}({make.condition()})", U32
            )
        atomic = roll < 0.45
        type = self.random.choice([type for type in INTEGERS if type.bits == 32] if atomic else TYPES)
        tile = Array(self.name("s"), type, self.threads)
        place = f"(TID + {self.random.randrange(self.threads)}) % {self.threads}"
        lines = [
            f"SHARED {type} {tile.name}[{tile.length}];",
            f"{tile.name}[{place}] = {make.of(type)};",
            "barrier();",
        ]
        if atomic:
            operation = self.random.choice(["xor", "min", "max", *(["add"] if type == U32 else [])])
            change = f"atomic_{operation}<{type}>(&{make.element(tile)}, {make.of(type, 1)});"
            lines += [f"if ({make.condition()}) {change}", "barrier();"]
        return braces("", [*lines, *self.update(scope, make.element(tile), type), "barrier();"])
