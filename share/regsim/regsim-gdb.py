"""regsim's commands for gdb. They only read memory, through exported offsets, so they need no debug information."""

from __future__ import annotations

import functools
from typing import Callable

import gdb

TABLE_VERSION = 1
POINTER_BYTES = 8
INT_BYTES = 4
STATES = {
    0x000: "serial",
    0x001: "parallel",
    0x002: "reduction",
    0x014: "barrier",
    0x100: "finished",
    0x102: "not started",
    512: "receiving",
    513: "sending",
    514: "broadcast",
    515: "inspector",
}
WAITS = {
    "receiving": "for {array} from rank {peer}",
    "sending": "to hand {array} to rank {peer}",
    "broadcast": "in a broadcast of {array} from rank {peer}",
    "reduction": "in a reduction of {array}",
    "barrier": "in a barrier",
    "inspector": "in an inspector of {array}",
}


def read_integer(address: int, size: int) -> int:
    return int.from_bytes(bytes(gdb.selected_inferior().read_memory(address, size)), "little", signed=True)


def address_of(symbol: str) -> int:
    return int(gdb.parse_and_eval(f"(unsigned long) &{symbol}"))


@functools.lru_cache(maxsize=None)
def constant(symbol: str) -> int:
    return read_integer(address_of(symbol), 8)


class Record:
    """A struct in the stopped program."""

    def __init__(self, kind: str, address: int) -> None:
        self.kind, self.address = kind, address

    def address_of(self, member: str) -> int:
        return self.address + constant(f"ompd_access__{self.kind}__{member}")

    def __getitem__(self, member: str) -> int:
        return read_integer(self.address_of(member), constant(f"ompd_sizeof__{self.kind}__{member}"))

    def part(self, member: str, kind: str) -> Record:
        return Record(kind, self.address_of(member))

    def target(self, member: str, kind: str) -> Record:
        return Record(kind, self[member])

    def text(self, member: str) -> str:
        characters = gdb.Value(self[member]).cast(gdb.lookup_type("char").pointer())
        return characters.string("utf-8", "replace") if self[member] else ""

    def at(self, position: int) -> Record:
        return Record(self.kind, self.address + position * constant(f"ompd_sizeof__{self.kind}"))

    def run_of(self, count: int) -> list[Record]:
        return [self.at(position) for position in range(count)]

    def pointed_at(self, member: str, kind: str) -> list[Record]:
        """What a GPtrArray holds."""
        array = self.target(member, "GPtrArray")
        slots = (array["pdata"] + i * POINTER_BYTES for i in range(array["len"]))
        return [Record(kind, read_integer(slot, POINTER_BYTES)) for slot in slots]


def root() -> Record:
    table = Record("DebugRoot", address_of("regsim_debug_root"))
    if table["version"] != TABLE_VERSION:
        raise gdb.GdbError(f"This script reads version {TABLE_VERSION} of the table, not {table['version']}.")
    if table["rank_count"] == 0:
        raise gdb.GdbError("No simulation with OMP_DEBUG=enabled is running in this process; try 'regsim start'.")
    return table


def rank_record(rank: int) -> Record:
    return root().target("ranks", "DebugRank").at(rank)


def read_rank(words: list[str]) -> int:
    """The rank that is named, or else the current one."""
    if not words:
        return root()["current"]
    if len(words) > 1 or not words[0].isdecimal() or int(words[0]) >= root()["rank_count"]:
        raise gdb.GdbError(f"Give a rank from 0 to {root()['rank_count'] - 1}.")
    return int(words[0])


def describe_box(box: Record) -> str:
    def describe(extent: Record) -> str:
        last = f"..{extent['hi']}" if extent["hi"] != extent["lo"] else ""
        return f"[{extent['lo']}{last}" + (f" step {extent['step']}]" if extent["step"] > 1 else "]")

    return "".join(describe(extent) for extent in box.part("range", "Range").run_of(box["dims"]))


def describe_place(owner: Record) -> str:
    place = owner.part("place", "DebugPlace")
    return f"{place.text('file')}:{place['line']}" if place["file"] else "-"


def describe_wait(record: Record) -> str:
    return WAITS.get(STATES[record["state"]], "").format(array=record.text("array"), peer=record["peer"])


def show_position() -> None:
    rank = root()["current"]
    print(f"rank {rank} at {describe_place(rank_record(rank))}")


def list_ranks(words: list[str]) -> None:
    """List the ranks, with each one's state, nesting level, iterations and line: regsim ranks [RANK]"""
    ranks = [read_rank(words)] if words else range(root()["rank_count"])
    print(f"  {'rank':>5}  {'state':<11}  level  team  {'iterations':<20}  line")
    for rank in ranks:
        record = rank_record(rank)
        mark = "*" if rank == root()["current"] else " "
        iterations = describe_box(record.part("iterations", "Box")) or "-"
        nesting = f"{record['level']:>5} {record['team_size']:>5}"
        print(f"{mark} {rank:>5}  {STATES[record['state']]:<11}  {nesting}  {iterations:<20}  {describe_place(record)}")


def list_constructs(words: list[str]) -> None:
    """Show the constructs that a rank is in, innermost first: regsim constructs [RANK]"""
    array = rank_record(read_rank(words)).target("constructs", "GArray")
    for level, construct in reversed(list(enumerate(array.target("data", "DebugConstruct").run_of(array["len"]), 1))):
        print(f"level {level}: {construct.text('kind')} at {describe_place(construct)}, team of {construct['team_size']}")
    print("level 0: serial code, which every rank runs")


def list_waits(_: list[str]) -> None:
    """Show who waits for whom: regsim waits"""
    records = [(rank, rank_record(rank)) for rank in range(root()["rank_count"])]
    waiting = [(rank, record) for rank, record in records if describe_wait(record)]
    for rank, record in waiting:
        peer = f" ({STATES[rank_record(record['peer'])['state']]})" if record["peer"] >= 0 else ""
        print(f"rank {rank} waits {describe_wait(record)}{peer} at {describe_place(record)}")
    if not waiting:
        print("no rank waits")


def show_entry(name: str, entry: Record, rank: int) -> None:
    listed = entry.target("writers", "GArray")
    writers = [read_integer(listed["data"] + i * INT_BYTES, INT_BYTES) for i in range(listed["len"])]
    box = name + describe_box(entry.part("box", "Box"))
    if writers == [rank]:
        print(f"  holds {box}, which it wrote or owns")
        return
    source = f"rank {writers[0]}" if len(writers) == 1 else f"a merge of ranks {', '.join(map(str, writers))}"
    copies = entry.part("copies", "HeldCopy").run_of(entry["copy_count"])
    held = [name + describe_box(copy.part("box", "Box")) for copy in copies if copy["rank"] == rank]
    for copy in held:
        print(f"  holds {copy}, from {source}")
    if held != [box]:
        print(f"  lacks {'the rest of ' if held else ''}{box}, which needs {source}")


def show_holdings(words: list[str]) -> None:
    """Show which regions of an array a rank holds, as the runtime sees it: regsim holds ARRAY [RANK]"""
    if not words:
        raise gdb.GdbError("Name an array.")
    name, rank = words[0], read_rank(words[1:])
    ids = [i for i, variable in enumerate(root().pointed_at("variables", "ListedArray")) if variable.text("name") == name]
    runtime = rank_record(rank).target("runtime", "Step")
    if not ids or not runtime.address:
        raise gdb.GdbError(f"Rank {rank} is not running." if ids else f"There is no variable '{name}'.")
    pending = ", once its pending exchange has run" if runtime.target("pending", "GArray")["len"] else ""
    print(f"rank {rank}{pending}:")
    arrays = [array for array in runtime.pointed_at("arrays", "StepArray") if array["id"] in ids]
    entries = arrays[-1].target("state", "Directory").pointed_at("entries", "DirectoryEntry") if arrays else []
    for entry in entries:
        show_entry(name, entry, rank)
    print(f"  holds {'any other element' if entries else 'all'} of {name}, as every rank does")


class Stop(gdb.Breakpoint):
    """Stops at a hook if `applies` says so."""

    def __init__(self, hook: str, applies: Callable[[], bool]) -> None:
        super().__init__(hook)
        self.applies = applies
        self.silent = True

    def stop(self) -> bool:
        if not self.applies():
            return False
        if root()["violation"]:
            print(f"violation: {root().text('violation')}")
        show_position()
        return True


def read_conditions(words: list[str]) -> dict[str, int]:
    conditions = dict(zip(words[::2], words[1::2]))
    is_valid = all(name in ("line", "rank") and value.isdecimal() for name, value in conditions.items())
    if not is_valid or 2 * len(conditions) != len(words):
        raise gdb.GdbError("Usage: regsim break [violation | transfer] [line LINE] [rank RANK]")
    return {name: int(value) for name, value in conditions.items()}


def add_breakpoint(words: list[str]) -> None:
    """Stop when a statement begins, a message is sent or a violation is found:
    regsim break [violation | transfer] [line LINE] [rank RANK]"""
    hooks = {"violation": "regsim_bp_violation", "transfer": "regsim_bp_transfer_begin"}
    hook = hooks.get(words[0]) if words else None
    conditions = read_conditions(words[1:] if hook else words)

    def applies() -> bool:
        rank = root()["current"]
        place = rank_record(rank).part("place", "DebugPlace")
        is_on_line = place["line"] <= conditions.get("line", place["line"]) <= place["last_line"]
        return is_on_line and conditions.get("rank", rank) == rank

    Stop(hook or "regsim_bp_line", applies)


def start(_: list[str]) -> None:
    """Run until the first rank starts: regsim start"""
    if gdb.selected_inferior().pid:
        gdb.execute("kill")
    gdb.execute("inferior 1", to_string=True)
    gdb.execute("set follow-fork-mode child")
    first = gdb.Breakpoint("ompd_bp_thread_begin", internal=True, temporary=True)
    first.silent = True
    gdb.execute("run")
    if gdb.selected_inferior().pid:
        print(f"{root()['rank_count']} ranks are about to run. 'help regsim' lists the commands.")


class Subcommand(gdb.Command):
    def __init__(self, name: str, action: Callable[[list[str]], None]) -> None:
        self.__doc__ = action.__doc__
        super().__init__(f"regsim {name}", gdb.COMMAND_USER)
        self.action = action

    def invoke(self, argument: str, from_tty: bool) -> None:
        try:
            self.action(gdb.string_to_argv(argument))
        except gdb.MemoryError as error:
            raise gdb.GdbError("No simulation is running; try 'regsim start'.") from error


class Prefix(gdb.Command):
    """Look into a regsim simulation."""


class SimulationStart(gdb.Breakpoint):
    """The simulation is a child of regsim, but its own children are only helpers."""

    def stop(self) -> bool:
        gdb.execute("set follow-fork-mode parent")
        return False


Prefix("regsim", gdb.COMMAND_USER, gdb.COMPLETE_NONE, True)
Subcommand("start", start)
Subcommand("ranks", list_ranks)
Subcommand("constructs", list_constructs)
Subcommand("waits", list_waits)
Subcommand("holds", show_holdings)
Subcommand("break", add_breakpoint)
SimulationStart("regsim_bp_start", internal=True)
gdb.execute("set print inferior-events off")
gdb.execute("set environment OMP_DEBUG enabled")
gdb.execute("set follow-fork-mode child")
# `regsim exec` watches a program's writes by protecting its pages.
gdb.execute("handle SIGSEGV nostop noprint pass", to_string=True)
