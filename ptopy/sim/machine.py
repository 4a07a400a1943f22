"""The cores of a launch, and their memories."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from xdsl.dialects.func import CallOp
from xdsl.dialects.scf import ForOp
from xdsl.ir import Block, Operation, SSAValue

from ptopy.dialects.utils.locations import op_error
from ptopy.sim.dtypes import Array
from ptopy.sim.events import CoreState, Observer, Stall, Steps
from ptopy.sim.findings import Fault
from ptopy.sim.launch import Launch
from ptopy.sim.program import Program, Step
from ptopy.sim.storage import Elements
from ptopy.sim.values import Memory, Pointer
from ptopy.target import Core, Space

# Storage with no address yet gets a region of its own, far above any real address. An address into
# it is then a plain integer. Reservations take the regions that an i32 can reach.
_REGION_BITS = 24
_FIRST_TILE_REGION = 128
_GM_REGION_BITS = 44


CoreT = TypeVar("CoreT", bound=CoreState)


class Machine(Generic[CoreT]):
    """Executes with data. The checker's subclass chooses inputs instead."""

    has_data = True
    blank = 0  # the byte that local memory starts full of
    has_guessed = False  # a made-up input has been used, which need not keep the kernel's contract
    has_blind_spot = False  # trips were left out, or code was passed over, which may have written anything
    spares_equal_stores = True  # threads that store one value to one place do not race
    has_extra_credits = False  # FIFOs on A5 give credits as the library does, and not as it means to
    credits_awaited = 0  # on A5

    def __init__(self, program: Program, launch: Launch, observers: Sequence[Observer] = ()) -> None:
        self.program = program
        self.launch = launch
        self.observers = observers
        self.cores: list[CoreT] = []  # those that are resident
        self.faults: dict[object, Fault] = {}
        self.state: dict[Hashable, Any] = {}  # what the cores of one execution share
        self.at_end: dict[Hashable, Callable[[], None]] = {}  # checks for when all cores have returned
        self.known_accesses: dict[Hashable, Any] = {}
        self.opened: dict[Hashable, Elements] = {}  # of tiles that were accessed lately
        self._memories: dict[tuple[str, Space, int], Memory] = {}
        self._spare = defaultdict[int, list[Array]](list)  # by size; fresh pages are slow to come by
        self._regions: dict[Hashable, int] = {}
        self._region_sizes: dict[int, tuple[str, int]] = {}
        self._reservations = 0
        self._addressed: dict[Memory, int] = {}

    @property
    def has_several_cores(self) -> bool:
        return len(self.cores) > 1 or self.launch.blocks > 1

    def report(self, fault: Fault) -> None:
        self.faults.setdefault(fault.key, fault)

    def peers(self, block: int, kind: Core) -> list[CoreT]:
        return [core for core in self.cores if core.block == block and core.kind is kind]

    # Addresses

    def unplaced(self, owner: Hashable, name: str, size: int, *, reserved: bool = False) -> int:
        """The address of storage that no planner has placed. It overlaps nothing."""
        if owner not in self._regions:
            self._reservations += reserved
            region = self._reservations if reserved else _FIRST_TILE_REGION + len(self._regions)
            self._regions[owner], self._region_sizes[region] = region, (name, size)
        return self._regions[owner] << _REGION_BITS

    def locate(self, core: CoreT, space: Space, address: int) -> tuple[Memory, int]:
        """The memory that an integer address falls in, and the offset there."""
        if not address >> _REGION_BITS and (memory := self._memories.get((core.name, space, 0))):
            return memory, address
        if space is Space.GM or address >> _GM_REGION_BITS > 0:  # it may lie in an argument
            for given, start in self._addressed.items():
                if given.space is space and _lies_in_argument(address, start):
                    return given, address - start
        if space is Space.GM:
            return self.stray_memory(core), address
        region = address >> _REGION_BITS
        region = region if region in self._region_sizes else 0
        memory = self._memories.get((core.name, space, region))
        if memory is None:
            name, size = self._region_sizes.get(region) or (space, core.arch.memories[space].capacity)
            memory = Memory(f"{name} of {core.name}" if self.has_several_cores else str(name), space, size)
            if self.has_data:
                spare = self._spare[size]
                memory.allocate(self.blank, spare.pop() if spare else None)
            self._memories[core.name, space, region] = memory
            self._addressed[memory] = region << _REGION_BITS
        return memory, address - (region << _REGION_BITS)

    def is_placed(self, memory: Memory) -> bool:
        """Whether it is a whole space, which other code can address too."""
        return not self._addressed.get(memory)

    def address_of(self, memory: Memory) -> int:
        return self._addressed.setdefault(memory, len(self._addressed) + 1 << _GM_REGION_BITS)

    # What the checker does otherwise

    def is_guessed(self, core: CoreT, values: Sequence[SSAValue]) -> bool:
        """Whether any of them may come from an input that was made up."""
        return False

    def stray_memory(self, core: CoreT) -> Memory:
        """Where a GM address points that came from no argument."""
        raise op_error(core.op, "makes a pointer to no argument", "derive the address from pto.ptrtoint")

    def call_outside(self, core: CoreT, call: CallOp) -> list[object]:
        """The results of a function that is only declared."""
        raise op_error(call, f"calls @{call.callee.root_reference.data}, which has no body in this input")

    def enter(self, core: CoreT, block: Block) -> tuple[list[Step], Operation | None]:
        return self.program.plan(block, core.kind)

    def resume(self, core: CoreT) -> None:
        """Told whose turn it is."""

    def trips(self, core: CoreT, loop: ForOp, indices: range, carried: list[object]) -> Iterable[int]:
        """The values of the induction variable to execute. The loop keeps `carried` up to date."""
        return indices

    def branch(self, core: CoreT, op: Operation, taken: bool) -> None:
        """Told of each decision on the op's first operand."""

    def repeat(self, core: CoreT, condition: Operation, trips: int, goes_on: bool) -> None:
        """Told of each decision of a while loop, which has made `trips` so far."""

    def launch_value(self, core: CoreT, result: SSAValue, name: str, value: int) -> int:
        """The answer to a query such as the block index."""
        return value

    def loaded(self, core: CoreT, pointer: Pointer) -> int | float:
        raise NotImplementedError("only a machine with no data is asked")

    def loaded_by_threads(self, core: CoreT, memory: Memory, low: int, high: int) -> Array | int:
        """The memory's bytes if these are known, or else a number to make them up from."""
        raise NotImplementedError("only a machine with no data is asked")

    def stored(self, pointer: Pointer, number: float) -> None:
        """Told of each scalar store."""

    def extent(self, core: CoreT, what: str, value: int, most: int | None = None) -> int:
        """A run-time extent or position from 0 to `most`. What comes of a guess is brought into range."""
        within = max(0, value if most is None else min(value, most))
        if within != value and not self.has_guessed:
            allowed = "at least 0" if most is None else f"from 0 to {most}"
            raise op_error(core.op, f"expects {what} to be {allowed}, got {value}")
        return within

    # Scheduling

    def stall(self, core: CoreT, is_ready: Callable[[], object], wanted: str) -> Steps[None]:
        if not is_ready():
            yield Stall(core, core.op, is_ready, wanted)

    def release_local_memories(self) -> None:
        for memory in self._memories.values():
            if memory.data is not None and memory.data.base is not None:
                self._spare[len(memory.data)].append(memory.data.base)
            memory.data = memory.unwritten = None
        self._memories.clear()
        self.opened.clear()


def _lies_in_argument(address: int, start: int) -> bool:
    return start >> _GM_REGION_BITS > 0 and abs(address - start) < 1 << _GM_REGION_BITS - 1
