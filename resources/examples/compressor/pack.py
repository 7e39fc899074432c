"""Packs a table of sensor readings with LZMA, or verifies that a packed file gives them back."""

import lzma
import math
import struct
import sys
from pathlib import Path

READINGS = b"".join(
    struct.pack("<Ihh", 60 * minute, int(900 * math.sin(minute / 230)), int(400 * math.cos(minute / 57)))
    for minute in range(8000)
)


def pack(file: Path, literal_bits: int, position_bits: int, nice_length: int, delta: int, distance: int) -> None:
    filters = [{"id": lzma.FILTER_DELTA, "dist": distance}] if delta else []
    options = {"lc": literal_bits, "pb": position_bits, "nice_len": nice_length}
    filters.append({"id": lzma.FILTER_LZMA2, "dict_size": 1 << 16, **options})
    print(f"packed: {file.write_bytes(lzma.compress(READINGS, filters=filters))} of {len(READINGS)} bytes")


if sys.argv[1] == "pack":
    pack(Path(sys.argv[2]), *map(int, sys.argv[3:]))
elif lzma.decompress(Path(sys.argv[2]).read_bytes()) != READINGS:
    sys.exit("The file unpacks to other bytes.")
