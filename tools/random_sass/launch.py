"""The launch that every kernel gets: `kernel(const unsigned* tables, unsigned* out, unsigned uniform)`."""

import json
import struct
from enum import IntEnum
from random import Random

BLOCKS = 2
THREADS = 64
SHARED_BYTES = 4096
OUTPUT_WORDS_PER_THREAD = 8
TABLE_WORDS = 256

# Where sm_89 keeps the parameters.
TABLES, OUTPUT, UNIFORM = "c[0x0][0x160]", "c[0x0][0x168]", "c[0x0][0x170]"


class Table(IntEnum):
    """The inputs. All kernels share them, and each reads them in an order of its own."""

    INTEGERS = 0
    SINGLES = 1
    DOUBLES = 2
    HALVES = 3
    BFLOATS = 4
    # Small whole numbers, whose sums of products are exact in any order.
    WHOLE_HALVES = 5
    WHOLE_BFLOATS = 6
    WHOLE_SINGLES = 7

    @property
    def offset(self) -> int:
        return 4 * TABLE_WORDS * self


def edgy_integer(random: Random) -> int:
    """Any bits, or a small number, or one beside a power of two."""
    power = 1 << random.choice([7, 8, 15, 16, 31, random.randrange(32)])
    kinds = [
        random.getrandbits(32),
        random.getrandbits(32),
        random.randint(-8, 40),
        power - random.randrange(3),
    ]
    return random.choice(kinds) % (1 << 32)


def edgy_float(random: Random, exponent_bits: int, fraction_bits: int) -> int:
    """The bits of a float: often near one, and otherwise a zero, a denormal, a huge number or not finite."""
    top = (1 << exponent_bits) - 1
    # Short fractions give ties and exact cancellations.
    cut = random.choice([0, 0, fraction_bits - 2, fraction_bits // 2])
    fraction = random.getrandbits(fraction_bits) >> cut << cut
    kinds = {
        (top // 2 + random.randint(-4, 6), fraction): 12,
        (0, 0): 4,
        (random.choice([0, 0, 1]), fraction | 1): 2,
        (random.randrange(top), fraction): 2,
        (top, random.choice([0, fraction])): 0.7,
    }
    ((exponent, fraction),) = random.choices(list(kinds), list(kinds.values()))
    return (random.getrandbits(1) << exponent_bits | exponent) << fraction_bits | fraction


def words(table: Table, random: Random) -> list[int]:
    """One entry of a table."""
    whole = [random.randint(-4, 4) for _ in range(2)]
    singles: tuple[int, int] = struct.unpack("<2I", struct.pack("<2f", *whole))
    match table:
        case Table.INTEGERS:
            return [edgy_integer(random)]
        case Table.SINGLES:
            return [edgy_float(random, 8, 23)]
        case Table.DOUBLES:
            high, low = divmod(edgy_float(random, 11, 52), 1 << 32)
            return [low, high]
        case Table.HALVES:
            return [edgy_float(random, 5, 10) << 16 | edgy_float(random, 5, 10)]
        case Table.BFLOATS:
            return [edgy_float(random, 8, 7) << 16 | edgy_float(random, 8, 7)]
        case Table.WHOLE_HALVES:
            return list(struct.unpack("<I", struct.pack("<2e", *whole)))
        case Table.WHOLE_BFLOATS:
            return [singles[0] | singles[1] >> 16]
        case Table.WHOLE_SINGLES:
            return [singles[0]]


def launch_file() -> str:
    """For `redden verify --launch`. It fixes everything, so a seed does the same alone as in a batch."""
    random = Random(0)
    tables: list[int] = []
    for table in Table:
        while len(tables) < TABLE_WORDS * (table + 1):
            tables += words(table, random)
    output = {"type": "u32", "values": [0], "count": BLOCKS * THREADS * OUTPUT_WORDS_PER_THREAD}
    parameters = [{"type": "u32", "values": tables}, output, 0x6A09E667]
    shape = {"grid": [BLOCKS], "block": [THREADS], "dynamic_shared": SHARED_BYTES}
    return json.dumps(shape | {"parameters": parameters})
