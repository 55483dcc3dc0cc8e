"""What copying the extended setups adds to the outcome of the `sync` that follows."""

from msgspec.structs import replace

from everyagent.support.record import Record
from everyagent.sync.engine import Outcome
from everyagent.sync.notes import Note


class Staged(Record, frozen=True):
    notes: list[Note] = []
    backups: dict[str, bytes] = {}

    def added_to(self, outcome: Outcome) -> Outcome:
        notes, state_files = [*self.notes, *outcome.notes], self.backups | outcome.state_files
        return replace(outcome, notes=notes, state_files=state_files)
