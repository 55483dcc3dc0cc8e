"""Putting a cause and a remedy to what failed in a run. `doctor` is asked only once something has."""

from functools import cached_property
from itertools import groupby

from everyagent.doctor import plan
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding
from everyagent.hosts.schema.host import Host
from everyagent.verify.results import Arrival
from everyagent.verify.session import Outcome

MOST_NAMES = 5
LAST_WORDS = 400
_EFFECTS = {
    "missing": "did not arrive",
    "cut": "arrived only in part",
    "repeated": "arrived more than once",
    "unexpanded": "got a variable's name in place of its value",
    ("gate", "let through"): "A commit with conflict markers was made",
    ("hooks", "let through"): "`git commit --no-verify` was not stopped",
    ("gate", "missing"): "The bad commit did not get as far as the gate",
    ("hooks", "missing"): "`git commit --no-verify` did not get as far as our hook",
}
_GUESSES = {
    "repeated": "Look for a second copy of the text, or an import of it, in the host's own files.",
    "cut": "Shorten it.",
}


class Explainer:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def of_arrivals(self, host: Host, found: list[Arrival]) -> list[Finding]:
        faults = sorted(
            (item for item in found if item.is_fault), key=lambda item: (item.feature, item.state)
        )
        failures = []
        for (feature, state), same in groupby(faults, lambda item: (item.feature, item.state)):
            names = [item.name for item in same]
            rest = f" and {len(names) - MOST_NAMES} more" * (len(names) > MOST_NAMES)
            effect = _EFFECTS.get((feature, state))
            effect = effect or f"{feature}: {', '.join(names[:MOST_NAMES])}{rest} {_EFFECTS[state]}"
            suspects = self._suspects_for(host, feature)
            failures.append(_failure(host, f"{effect}.", suspects, _GUESSES.get(state), (feature,)))
        return failures

    def never_sent(self, host: Host) -> list[Finding]:
        """A host that is given none of the team's instructions has nothing to compare, which is no pass."""
        return [
            finding
            for finding in plan.unshared(self.setup)
            if finding.host == host.id and finding.level == "problem"
        ]

    def of_breakdown(self, host: Host, outcome: Outcome) -> Finding:
        if outcome.status is None:
            effect = f"It had not finished after {outcome.seconds:.0f} s, and was stopped."
            return _failure(host, effect, [], "If the machine is only slow, raise --timeout.")
        said = " ".join(outcome.output.split())[-LAST_WORDS:]
        effect = f"It exited with status {outcome.status}" if outcome.status else "It never asked the model"
        suspects = [
            finding for finding in self._suspects(host) if finding.host and finding.level == "problem"
        ]
        return _failure(host, f"{effect}: {said.rstrip('.')}.", suspects, None)

    def _suspects_for(self, host: Host, feature: str) -> list[Finding]:
        """Failing a better one, drift in a file that serves several features."""
        suspects = self._suspects(host)
        needs_hooks = feature == "gate" and host.events and host.events.skips_git_hooks
        features = {feature, "hooks"} if needs_hooks else {feature}
        direct = [finding for finding in suspects if features.intersection(finding.features)]
        return direct or [
            finding for finding in suspects if finding.check == "drift" and not finding.features
        ]

    def _suspects(self, host: Host) -> list[Finding]:
        return [finding for finding in self._findings if finding.host in ("", host.id)]

    @cached_property
    def _findings(self) -> list[Finding]:
        """The copy is trusted and has a home of its own, so some checks do not bear on it."""
        from everyagent.doctor import checks

        bearing = {check.name for check in checks.CHECKS if check.needs != "nothing"} - {"trust", "shadow"}
        return checks.examine(self.setup, bearing)


def _failure(
    host: Host, effect: str, suspects: list[Finding], guess: str | None, features: tuple[str, ...] = ()
) -> Finding:
    causes = [suspect.problem for suspect in suspects[:MOST_NAMES]]
    remedies = list(dict.fromkeys(suspect.remedy for suspect in suspects[:MOST_NAMES]))
    tested = host.run.package.version if host.run else ""
    guess = (
        guess or f"`doctor` knows no cause. Compare your release of {host.name} with {tested}, which we test."
    )
    return Finding(
        " ".join([effect, *causes]), " ".join(remedies) or guess, host.id, "", features, check="verify"
    )
