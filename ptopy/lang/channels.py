"""How the Cube core and its two Vector cores work together: FIFOs of tiles, and bare flags."""

from collections.abc import Iterator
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
from ptopy.lang.indexing import same_shape, shape_text
from ptopy.lang.launch import ffts, workspace
from ptopy.lang.places import described, mistake
from ptopy.lang.tiles import Tile, checked_shape, expect_tile, new_tile, tile_type
from ptopy.lang.tracer import DeviceValue, add, class_named, emit, prologue, require_top_level, tracer
from ptopy.sim.launch import LANES
from ptopy.target import DTYPES, Core, Pipe, Space

_USER_IDS = 11  # the library's barriers take those above
_BY_ROWS = 1
_OTHER = {Core.CUBE: Core.VECTOR, Core.VECTOR: Core.CUBE}
_SUFFIXES = {Core.CUBE: "aic", Core.VECTOR: "aiv"}
_SET_AFTER = {
    Core.CUBE: {"store": Pipe.FIX, "load": Pipe.MTE2},
    Core.VECTOR: {"store": Pipe.MTE3, "load": Pipe.MTE2},
}


class Channels:
    """FIFOs take two cross-core ids each from 0 up, so flags take theirs from the top."""

    def __init__(self) -> None:
        self.fifos: list[fifo] = []
        self.flags = 0
        self._set_up: set[object] = set()

    def is_first(self, *what: object) -> bool:
        is_new = what not in self._set_up
        self._set_up.add(what)
        return is_new

    def check_room(self) -> None:
        if (needed := 2 * len(self.fifos) + self.flags) > _USER_IDS:
            raise mistake(
                f"a kernel has {_USER_IDS} cross-core ids, and this one needs {needed}",
                "a flag takes one and a FIFO two; a flag counts, so one can serve many buffers in turn",
            )


class _Channel(DeviceValue):
    def __init__(self, sender: str) -> None:
        require_top_level(f"pto.{type(self).__name__}")
        super().__init__()
        self._sender = core_named(sender)

    def _prepare(self) -> None:
        """Each function that signals on A2/A3 must first name the counters."""
        self.check_in_scope()
        body = tracer().scope.body
        if body.role not in ("entry", "module"):
            raise mistake(f"a {body.role} subkernel cannot use a {self.noun}", "make it a plain function")
        if not tracer().arch.is_a5 and tracer().part(Channels).is_first(body):
            with prologue():
                emit("pto.set_ffts", ffts=ffts())


class flag(_Channel):
    """A counter that one kind of core raises and the other waits for, to hand over a workspace.

    A set on the Cube core releases both Vector cores. The Cube core's wait needs a set from each.
    """

    noun = "flag"

    def __init__(self, sender: str) -> None:
        super().__init__(sender)
        channels = tracer().part(Channels)
        channels.flags += 1
        channels.check_room()
        self._id = _USER_IDS - channels.flags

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


class fifo(_Channel):
    """A queue of `slots` tiles from one kind of core to the other.

    `shape` is what the Cube core pushes from acc or pops into mat. Each Vector core has half of the rows.
    """

    noun = "FIFO"

    def __init__(self, sender: str, shape: object, dtype: object, *, slots: int = 2) -> None:
        super().__init__(sender)
        self._dtype, self._slots = spelling(dtype), scalars.static_size(slots, "the number of slots")
        rows, cols = checked_shape(shape, Space.MAT)
        space = Space.ACC if self._sender is Core.CUBE else Space.MAT
        if (boxed := tile_type((rows, cols), self._dtype, space).shape) != (rows, cols):
            raise mistake(
                f"a FIFO holds whole boxes, such as {shape_text(boxed)}, got {shape_text((rows, cols))}"
            )
        if self._slots > 3 and self._slots % 2:
            raise mistake(f"the library cannot protect an odd number of slots above 3, got {slots}")
        self._shapes = {Core.CUBE: (rows, cols), Core.VECTOR: (rows // LANES, cols)}
        self._slot_size = rows * cols * DTYPES[self._dtype].size
        channels = tracer().part(Channels)
        self._id = len(channels.fifos)
        channels.fifos.append(self)
        channels.check_room()
        self._ring = None if tracer().arch.is_a5 else workspace((self._slots, rows, cols), dtype)
        self._is_popped = False

    def _step(self, verb: str, core: Core, **fields: Any) -> Any:
        return emit(f"pto.{verb}_{_SUFFIXES[_OTHER[core]]}", id=self._id, split=_BY_ROWS, **fields)

    def _open(self, core: Core) -> None:
        """Open this end at the top of the function. Its buffer is bound once both ends have a home."""
        self._prepare()
        if not tracer().part(Channels).is_first(tracer().scope.body, self._id, core):
            return
        init = class_named(f"pto.{_SUFFIXES[core]}_initialize_pipe")(
            id=self._id,
            dir_mask=C2V if self._sender is Core.CUBE else V2C,
            slot_size=self._slot_size,
            slot_num=self._slots,
        )
        with prologue():
            if self._ring is not None:
                init.set_operands(gm_slot_buffer=self._ring.start())
            add(init, checked=False)

    def push(self, tile: Any) -> None:
        """Send a tile from acc, or each Vector core's half from vec. It waits while the queue is full."""
        core, shape = self._sender, self._shapes[self._sender]
        expect_tile(tile, Space.ACC if core is Core.CUBE else Space.VEC)
        if not same_shape(tile.shape, shape) or tile.type.dtype != self._dtype:
            raise mistake(
                f"this FIFO takes {shape_text(shape)} {self._dtype} from the {core} core, got {tile!r}"
            )
        if tile.frame.shape != shape:
            whole = new_tile(shape, self._dtype)
            whole[...] = tile
            tile = whole
        if core is Core.VECTOR and tracer().arch.is_a5:  # its bytes go straight to mat, so they must be boxed
            boxed = TileBufType(Space.VEC, self._dtype, *shape, blayout=COL_MAJOR, slayout=ROW_MAJOR)
            emit("pto.tmov", src=tile, dst=(tile := emit("pto.alloc_tile", result=boxed).result))
        self._open(core)
        self._step("tpush_to", core, tile=tile)

    def pop(self) -> Any:
        """`with queue.pop() as tile:` waits for the next tile, and gives its slot back at the end."""
        core = _OTHER[self._sender]

        def body() -> Iterator[Tile]:
            if self._is_popped:
                raise mistake("this FIFO's last tile is still in use, and slots are given back in order")
            self._open(core)
            shape, self._is_popped = self._shapes[core], True
            type_ = tile_type(shape, self._dtype, Space.MAT if core is Core.CUBE else Space.VEC)
            popped = Tile(self._step("tpop_from", core, tile=type_).tile, shape)
            yield popped
            self._step("tfree_from", core)
            popped.storage.is_returned, self._is_popped = True, False

        return with_statement("fifo.pop", body())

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
            size=self._slots * self._slot_size,
            space=Space.VEC if from_cube else Space.MAT,
            auto_alloc=True,
        )
        address = ImportReservedBufferOp(buffer_name=name, peer_func=home.sym_name.data)
        for init, buffer in ((receiving, slots), (sending, address)):
            self.place.mark(buffer)
            insert_before(init, buffer)
            init.set_operands(**{f"{'c2v' if from_cube else 'v2c'}_consumer_buf": buffer.results[0]})
