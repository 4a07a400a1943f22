"""Turns names from the input into C++ identifiers that clash with nothing."""

import re
from collections.abc import Container
from functools import cached_property, lru_cache

_KEYWORDS = """alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await
co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default
delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long
mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch
template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void
volatile while xor xor_eq"""
# What the emitted code calls, and lower-case names that the toolchains define.
_LIBRARY = """aicore assert block_idx block_num cce comm dcci dsb errno ffts_cross_core_sync getFFTSMsg
get_block_idx get_block_num get_buf get_subblockdim get_subblockid get_sys_cnt half linux main pipe_barrier
pto rls_buf set_ffts_base_addr set_flag set_intra_block set_mask_norm set_vector_mask std stderr stdin stdout
ptopy_high_product ptopy_trace ptopy_trace_core trap unix wait_flag wait_flag_dev wait_intra_block"""
RESERVED = frozenset(f"{_KEYWORDS} {_LIBRARY}".split())

_FOREIGN = r"[^A-Za-z0-9_]"
_BUILT_IN_TYPE = r"(u?int|b?float|hifloat|char|wchar|size|pipe|event|mem_dsb|cache_line)\w*_t"


def is_reserved(name: str) -> bool:
    return name in RESERVED or (name.endswith("_t") and re.fullmatch(_BUILT_IN_TYPE, name) is not None)


def identifier(name: str) -> str:
    """`name` with an underscore for each character that C++ does not allow."""
    plain = name if name.isidentifier() and name.isascii() else re.sub(_FOREIGN, "_", name)
    return plain if plain[:1].isalpha() or plain[:1] == "_" else f"v{plain}"


@lru_cache(4096)
def _variable_name(wanted: str) -> str:
    name = identifier(wanted.lstrip("_"))
    # The library's types, instructions and macros all start with a capital, and none ends like this.
    return f"{name}_" if name[0].isupper() or is_reserved(name) else name


class Symbols(dict[str, str]):
    """The C++ name of each function of a file."""

    @cached_property
    def spellings(self) -> frozenset[str]:
        return frozenset(self.values())


class Names:
    """The variables of one function. All the functions of a file share `taken`, so it is never copied."""

    def __init__(self, taken: Container[str] = ()) -> None:
        self._taken = taken
        self._next_suffix: dict[str, int] = {}

    def fresh(self, wanted: str) -> str:
        unique = name = _variable_name(wanted)
        while unique in self._next_suffix or unique in self._taken:
            suffix = self._next_suffix.get(name, 1)
            unique = f"{name.rstrip('_')}_{suffix}" + "_" * name.endswith("_")
            self._next_suffix[name] = suffix + 1
        self._next_suffix[unique] = 1
        return unique
