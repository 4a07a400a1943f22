"""How the Cube core and its two Vector cores work together: FIFOs of tiles, and bare flags."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects.func import FuncOp

from ptopy.diagnostics import either
from ptopy.dialects.pto.fifo import C2V, V2C
from ptopy.dialects.pto.frontend_pipes import FrontendInit
from ptopy.dialects.pto.reservations import ImportReservedBufferOp, ReserveBufferOp
from ptopy.dialects.pto.tile_type import COL_MAJOR, ROW_MAJOR, TileBufType
from ptopy.dialects.utils.editing import insert_before
from ptopy.dialects.utils.traversal import ops_of
from ptopy.lang import scalars
from ptopy.lang.control import core_named, on_core, with_statement
from ptopy.lang.dtypes import spelling
from ptopy.lang.elementwise import assign
from ptopy.lang.fifo_plan import USER_IDS
from ptopy.lang.indexing import same_shape, shape_text
from ptopy.lang.lanes import lanes
from ptopy.lang.launch import ffts, gm_for_each_block
from ptopy.lang.places import described, mistake
from ptopy.lang.tiles import Tile, checked_shape, expect_tile, new_tile, tile_type
from ptopy.lang.tracer import DeviceValue, add, class_named, emit, prologue, require_top_level, tracer
from ptopy.sim.launch import LANES
from ptopy.target import CROSS_CORE_IDS, DTYPES, Core, Pipe, Space

_OTHER = {Core.CUBE: Core.VECTOR, Core.VECTOR: Core.CUBE}
_SUFFIXES = {Core.CUBE: "aic", Core.VECTOR: "aiv"}
_SET_AFTER = {
    Core.CUBE: {"store": Pipe.FIX, "load": Pipe.MTE2},
    Core.VECTOR: {"store": Pipe.MTE3, "load": Pipe.MTE2},
}
_FREED_ON = {Core.CUBE: Pipe.MTE1, Core.VECTOR: Pipe.V}  # by the receiver, on A5


class Channels:
    """FIFOs take two cross-core ids each from 0 up, so flags take theirs from the top."""

    def __init__(self) -> None:
        self.fifos: list[Queue] = []
        self._flags = 0

    def new_flag(self) -> int:
        self._flags += 1
        self.check_room()
        return USER_IDS - self._flags

    def check_room(self) -> None:
        if (needed := 2 * len(self.fifos) + self._flags) > USER_IDS:
            raise mistake(
                f"a kernel has {USER_IDS} cross-core ids, and this one needs {needed}",
                "a flag takes one and a FIFO two; a flag counts, so one can serve many buffers in turn",
            )


def _is_first(*what: object) -> bool:
    """In the current function."""
    done = tracer().scope.body.done
    is_new = what not in done
    done.add(what)
    return is_new


def _by_hand(what: str, sender: object) -> Core:
    require_top_level(what)
    lanes().note_mode(by_hand=True)
    return core_named(sender)


class _Channel(DeviceValue):
    def __init__(self, sender: Core) -> None:
        super().__init__()
        self._sender = sender

    def _prepare(self) -> None:
        """Each function that signals on A2/A3 must first name the counters."""
        self.check_in_scope()
        body = tracer().scope.body
        if body.role not in ("entry", "module"):
            raise mistake(f"a {body.role} subkernel cannot use a {self.noun}", "make it a plain function")
        if not tracer().arch.is_a5 and _is_first("ffts"):
            with prologue():
                emit("pto.set_ffts", ffts=ffts())


class flag(_Channel):
    """A counter that one kind of core raises and the other waits for, to hand over a workspace.

    A set on the Cube core releases both Vector cores. The Cube core's wait needs a set from each.
    """

    noun = "flag"

    def __init__(self, sender: str) -> None:
        super().__init__(_by_hand("pto.flag", sender))
        self._id = tracer().part(Channels).new_flag()

    def set(self, after: str = "store") -> None:
        """Add 1, once the sender's earlier stores are complete; with `after="load"`, its earlier loads."""
        pipes = _SET_AFTER[self._sender]
        if not isinstance(after, str) or after not in pipes:
            raise mistake(f"expected after to be {either(list(map(repr, pipes)))}, got {described(after)}")
        self._signal("pto.sync.set", self._sender, pipes[after])

    def wait(self) -> None:
        """Stop the other kind of core until the counter is above 0, and subtract 1."""
        self._signal("pto.sync.wait", _OTHER[self._sender], Pipe.MTE2)

    def _signal(self, name: str, core: Core, pipe: Pipe) -> None:
        self._prepare()
        with on_core(core):
            emit(name, queue=pipe, event_id=self._id)


class Queue(_Channel):
    """One FIFO of the IR, whose entries have the bytes of `entry`. Split, each Vector core has half."""

    noun = "FIFO"

    def __init__(
        self, sender: Core, entry: Sequence[int], dtype: str, slots: int, *, is_split: bool = True
    ) -> None:
        super().__init__(sender)
        self.is_split, self._slots, self._credit_id = is_split, slots, 0
        channels = tracer().part(Channels)
        self._id = len(channels.fifos)
        channels.fifos.append(self)
        channels.check_room()
        size = math.prod(entry) * DTYPES[dtype].size
        self._local_size = size // LANES if is_split and sender is Core.CUBE else size
        if tracer().arch.is_a5:  # its library uses the size only to step from slot to slot
            self._ring, self._slot_size, self._local_slots = None, self._local_size, slots
        else:  # it steps by whole entries in vec too, so a second slot there would cost three halves
            self._ring, self._slot_size = gm_for_each_block((slots, *entry), dtype), size
            self._local_slots = 1 if sender is Core.CUBE else min(slots, 2)

    def _step(self, verb: str, core: Core, **fields: Any) -> Any:
        self._open(core)
        return emit(f"pto.{verb}_{_SUFFIXES[_OTHER[core]]}", id=self._id, split=int(self.is_split), **fields)

    def _open(self, core: Core) -> None:
        """Open this end at the top of the function. Its buffer is bound once both ends have a home."""
        self._prepare()
        if not _is_first("FIFO", self._id, core):
            return
        init = class_named(f"pto.{_SUFFIXES[core]}_initialize_pipe")(
            id=self._id,
            dir_mask=C2V if self._sender is Core.CUBE else V2C,
            slot_size=self._slot_size,
            slot_num=self._slots,
            local_slot_num=None if self._ring is None else self._local_slots,
        )
        with prologue():
            if self._ring is not None:
                init.set_operands(gm_slot_buffer=self._ring.start())
            add(init, checked=False)

    def send(self, tile: Tile) -> None:
        """A whole entry, or a Vector core's half."""
        sent: object = tile
        if self._sender is Core.VECTOR:
            shape, dtype = tile.shape, tile.type.dtype
            if tile.frame.shape != shape or tile.type.shape != shape:
                sent = assign(tile, new_tile(shape, dtype))
            if tracer().arch.is_a5:  # its bytes go straight to mat, so they must be boxed
                boxed = TileBufType(Space.VEC, dtype, *shape, blayout=COL_MAJOR, slayout=ROW_MAJOR)
                emit("pto.tmov", src=sent, dst=(sent := emit("pto.alloc_tile", result=boxed).result))
        self._credit("wait")
        self._step("tpush_to", self._sender, tile=sent)

    def receive(self, entry: TileBufType) -> Tile:
        return Tile(self._step("tpop_from", _OTHER[self._sender], tile=entry).tile, entry.shape)

    def release(self) -> None:
        self._step("tfree_from", _OTHER[self._sender])
        self._credit("set")

    def add_credits(self) -> None:
        """Count the free slots in a flag, since A5's library starts with credits that have no slot."""
        self._credit_id = tracer().part(Channels).new_flag()
        with prologue():
            self._credit("set", self._slots)

    def drain_credits(self) -> None:
        self._credit("wait", self._slots)

    def _credit(self, verb: str, count: int = 1) -> None:
        if not self._credit_id:
            return
        core = self._sender if verb == "wait" else _OTHER[self._sender]
        pipe = _SET_AFTER[core]["store"] if verb == "wait" else _FREED_ON[core]
        peers = LANES if core is Core.CUBE and self.is_split else 1
        with on_core(core):
            for peer in [*range(peers)] * count:
                emit(f"pto.{verb}_intra_block", queue=pipe, event_id=self._credit_id + peer * CROSS_CORE_IDS)

    def connect(self, functions: list[FuncOp]) -> None:
        """Give the receiver the slots, and the sender their address."""
        ends: dict[Core, tuple[FuncOp, FrontendInit]] = {}
        for function in functions:
            for op in ops_of(function, FrontendInit):
                if op.pipe_id == self._id and ends.setdefault(op.SIDE, (function, op))[1] is not op:
                    raise mistake("each end of this FIFO must stay in one call of one kernel", "", self.place)
        if len(ends) == 1:
            raise mistake("this FIFO is only pushed to, or only popped from", "", self.place)
        if not ends:
            return
        (_, sending), (home, receiving) = ends[self._sender], ends[_OTHER[self._sender]]
        from_cube, name = self._sender is Core.CUBE, f"fifo{self._id}"
        slots = ReserveBufferOp(
            buffer_name=name,
            size=self._local_slots * self._local_size,
            space=Space.VEC if from_cube else Space.MAT,
            auto_alloc=True,
        )
        address = ImportReservedBufferOp(buffer_name=name, peer_func=home.sym_name.data)
        for init, buffer in ((receiving, slots), (sending, address)):
            self.place.mark(buffer)
            insert_before(init, buffer)
            init.set_operands(**{f"{'c2v' if from_cube else 'v2c'}_consumer_buf": buffer.results[0]})


class fifo(DeviceValue):
    """A queue of `slots` tiles from one kind of core to the other.

    `shape` is what the Cube core pushes from acc or pops into mat. Each Vector core has half of the rows.
    """

    noun = "FIFO"

    def __init__(self, sender: str, shape: object, dtype: object, *, slots: int = 2) -> None:
        self._sender = _by_hand("pto.fifo", sender)
        super().__init__()
        self._dtype, slots = spelling(dtype), scalars.static_size(slots, "the number of slots")
        rows, cols = checked_shape(shape, Space.MAT)
        space = Space.ACC if self._sender is Core.CUBE else Space.MAT
        if (boxed := tile_type((rows, cols), self._dtype, space).shape) != (rows, cols):
            raise mistake(
                f"a FIFO holds whole boxes, such as {shape_text(boxed)}, got {shape_text((rows, cols))}"
            )
        if slots > 3 and slots % 2:
            raise mistake(f"the library cannot protect an odd number of slots above 3, got {slots}")
        self._shapes = {Core.CUBE: (rows, cols), Core.VECTOR: (rows // LANES, cols)}
        self._queue, self._is_popped = Queue(self._sender, (rows, cols), self._dtype, slots), False

    def push(self, tile: object) -> None:
        """Send a tile from acc, or each Vector core's half from vec. It waits while the queue is full."""
        core, shape = self._sender, self._shapes[self._sender]
        sent = expect_tile(tile, Space.ACC if core is Core.CUBE else Space.VEC)
        if not same_shape(sent.shape, shape) or sent.type.dtype != self._dtype:
            raise mistake(
                f"this FIFO takes {shape_text(shape)} {self._dtype} from the {core} core, got {sent!r}"
            )
        self._queue.send(sent if core is Core.CUBE else sent.alias(sent.ir(), shape))

    def pop(self) -> Any:
        """`with queue.pop() as tile:` waits for the next tile, and gives its slot back at the end."""
        core = _OTHER[self._sender]

        def body() -> Iterator[Tile]:
            if self._is_popped:
                raise mistake("this FIFO's last tile is still in use, and slots are given back in order")
            space, self._is_popped = Space.MAT if core is Core.CUBE else Space.VEC, True
            popped = self._queue.receive(tile_type(self._shapes[core], self._dtype, space))
            yield popped
            self._queue.release()
            popped.storage.is_returned, self._is_popped = True, False

        return with_statement("fifo.pop", body())
