"""Turning what went wrong in a run into findings, with the cause and remedy that `doctor` knows."""

from functools import cached_property

from everyagent.doctor import inventory
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding, VerifyCode
from everyagent.hosts.schema.host import Host
from everyagent.verify.isolated_run import Outcome
from everyagent.verify.results import Arrival, State

MAX_LISTED = 5
MAX_QUOTED_CHARACTERS = 400

_CODES: dict[State, VerifyCode] = {
    "missing": "not-arrived",
    "cut": "arrived-cut",
    "repeated": "arrived-twice",
    "unexpanded": "arrived-unexpanded",
    "let through": "commit-let-through",
}
_PROBLEMS: dict[State, str] = {
    "missing": "did not arrive",
    "cut": "arrived only in part",
    "repeated": "arrived more than once",
    "unexpanded": "got a variable's name in place of its value",
}
_COMMIT_PROBLEMS: dict[tuple[str, State], str] = {
    ("gate", "let through"): "A commit with conflict markers was made.",
    ("hooks", "let through"): "`git commit --no-verify` was not stopped.",
    ("gate", "missing"): "The bad commit did not get as far as the gate.",
    ("hooks", "missing"): "`git commit --no-verify` did not get as far as our hook.",
}
# The remedies for when `doctor` knows no cause.
_GENERAL_REMEDIES: dict[VerifyCode, str] = {
    "arrived-twice": "Look for a second copy of the text, or an import of it, in the host's own files.",
    "arrived-cut": "Shorten it.",
    "host-timed-out": "If the machine is only slow, raise --timeout.",
}


class Explainer:
    """It runs `doctor`'s checks at most once, and only when something has failed."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup

    def failed_arrivals(self, host: Host, arrivals: list[Arrival]) -> list[Finding]:
        """Returns one finding for each feature and way of failing."""
        groups: dict[tuple[str, State], list[str]] = {}
        for arrival in arrivals:
            if arrival.is_failure:
                groups.setdefault((arrival.feature, arrival.state), []).append(arrival.name)
        return [
            _failure(
                host, _CODES[state], _describe(feature, state, names), self._causes(host, feature), feature
            )
            for (feature, state), names in sorted(groups.items())
        ]

    def never_sent(self, host: Host) -> list[Finding]:
        """If a host is given none of the team's instructions, there is nothing to compare. That fails too."""
        return [
            finding
            for finding in inventory.unshared(self._setup)
            if finding.host == host.id and finding.level == "problem"
        ]

    def failed_run(self, host: Host, outcome: Outcome) -> Finding:
        if outcome.status is None:
            problem = f"It had not finished after {outcome.seconds:.0f} s, and was stopped."
            return _failure(host, "host-timed-out", problem, [])
        last_output = " ".join(outcome.output.split())[-MAX_QUOTED_CHARACTERS:].rstrip(".")
        problem = f"It exited with status {outcome.status}" if outcome.status else "It never asked the model"
        causes = [
            finding for finding in self._findings if finding.host == host.id and finding.level == "problem"
        ]
        return _failure(host, "host-failed", f"{problem}: {last_output}.", causes)

    def _causes(self, host: Host, feature: str) -> list[Finding]:
        """Returns the findings about this feature, or else the drift in files that serve many features."""
        findings = [finding for finding in self._findings if finding.host in ("", host.id)]
        features = {feature}
        if feature == "gate" and host.events and host.events.skips_git_hooks:
            features.add("hooks")
        direct = [finding for finding in findings if features.intersection(finding.features)]
        return direct or [
            finding for finding in findings if finding.check == "drift" and not finding.features
        ]

    @cached_property
    def _findings(self) -> list[Finding]:
        """The copy is trusted and has a scratch home, so checks of trust and of the home explain nothing."""
        from everyagent.doctor import checks

        names = {check.name for check in checks.CHECKS if check.needs != "nothing"} - {"trust", "shadow"}
        return checks.run(self._setup, names)


def _describe(feature: str, state: State, names: list[str]) -> str:
    if (feature, state) in _COMMIT_PROBLEMS:
        return _COMMIT_PROBLEMS[feature, state]
    listed = ", ".join(names[:MAX_LISTED])
    if len(names) > MAX_LISTED:
        listed += f" and {len(names) - MAX_LISTED} more"
    return f"{feature}: {listed} {_PROBLEMS[state]}."


def _failure(host: Host, code: VerifyCode, problem: str, causes: list[Finding], feature: str = "") -> Finding:
    causes = causes[:MAX_LISTED]
    remedy = " ".join(dict.fromkeys(cause.remedy for cause in causes)) or _GENERAL_REMEDIES.get(code)
    if not remedy:
        tested = host.run.package.version if host.run else ""
        remedy = f"`doctor` knows no cause. Compare your release of {host.name} with {tested}, which we test."
    problem = " ".join([problem, *(cause.problem for cause in causes)])
    return Finding(problem, remedy, code, host.id, features=(feature,) if feature else (), check="verify")
