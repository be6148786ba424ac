"""The text of a kernel as it is written, and the registers that all its parts agree on."""

from random import Random

# The thread's number in its block, its own words of the output, and the digest of all that it has seen.
THREAD, OWN_OUTPUT, HASH = "R0", "R2", "R4"
# A number that is the same throughout a block.
BLOCK_NUMBER = "R5"
FIRST_FREE_REGISTER = 6
# Registers from here on are reused in turn, which is safe for as long as one statement takes.
SCRATCH = range(160, 250)


def register_after(register: str, count: int = 1) -> str:
    return f"R{int(register[1:]) + count}"


class Code:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = Random(seed)
        self.lines: list[str] = []
        self.labels = 0
        self.next_lasting = FIRST_FREE_REGISTER
        self.next_scratch = SCRATCH.start

    def emit(self, *instructions: str) -> None:
        self.lines += [f"    {instruction} ;" for instruction in instructions]

    def label(self) -> str:
        self.labels += 1
        return f".L_{self.seed}_{self.labels}"

    def place(self, label: str) -> None:
        self.lines.append(f"{label}:")

    def jump(self, label: str, condition: str | None = None) -> None:
        self.emit(f"{f'@{condition} ' if condition else ''}BRA `({label})")

    def lasting(self, words: int = 1) -> str:
        """Aligned registers that nothing else will use."""
        first = self.next_lasting + -self.next_lasting % words
        self.next_lasting = first + words
        assert self.next_lasting <= SCRATCH.start, "a kernel's budget must keep it within the registers"
        return f"R{first}"

    def scratch(self, words: int = 1) -> str:
        first = self.next_scratch + -self.next_scratch % words
        if first + words > SCRATCH.stop:
            first = SCRATCH.start
        self.next_scratch = first + words
        return f"R{first}"

    def mix(self, operand: str) -> None:
        """Lets a word reach the output. The rotation keeps two wrong signs from cancelling."""
        self.emit(
            f"SHF.L.W.U32.HI {HASH}, {HASH}, 0xd, {HASH}", f"IMAD {HASH}, {HASH}, 0x2c1b3c6d, {operand}"
        )

    def index(self, count: int) -> str:
        """A register that holds some number below a power of two, and differs from lane to lane."""
        index = self.scratch()
        self.emit(
            f"IMAD {index}, {HASH}, {self.random.getrandbits(31) | 1:#x}, RZ",
            f"SHF.R.U32.HI {index}, RZ, {33 - count.bit_length():#x}, {index}",
        )
        return index
