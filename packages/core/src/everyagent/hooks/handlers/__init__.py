"""Which handlers run at each event, and in which order. A handler takes the Event and may return a Reply.

A handler's module is imported only when its turn comes and its feature is switched on.
"""

from everyagent.hook_protocol.event import STOPS, Event, Reply
from everyagent.hooks import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Handler = Callable[[Event], Reply | None]


def respond(event: Event) -> Reply:
    """Runs the event's handlers, and then the team's own hooks."""
    reply = _run_built_in(event)
    if reply.deny or "team-hooks" not in event.host.features:
        return reply
    from everyagent.hooks import payload
    from everyagent.hooks.handlers import team_hooks

    theirs = _call(team_hooks.run_hooks, event)
    if not theirs.arguments or theirs.deny:
        return reply.then(theirs)
    # What a hook has rewritten is a new call, which the gate and the denials must see too.
    return reply.then(theirs).then(_run_built_in(payload.with_arguments(event, theirs.arguments)))


def _run_built_in(event: Event) -> Reply:
    """Joins the handlers' replies. The first denial ends it."""
    reply = Reply()
    handlers_for = _HANDLERS_BY_EVENT.get(event.kind)
    for handler in handlers_for(event.host.features) if handlers_for else ():
        reply = reply.then(_call(handler, event))
        if reply.deny:
            break
    return reply


def report_failure(event: Event, text: str) -> Reply:
    """Returns a reply that tells the agent that a check or a hook failed to run."""
    if event.kind not in STOPS:
        return Reply(message=text)
    # A message at `stop` makes the agent continue. A failure at every stop would never let it end.
    state.postpone(event, text)
    return Reply()


def _call(handler: Handler, event: Event) -> Reply:
    try:
        return handler(event) or Reply()
    except Exception as error:
        failure = f"{handler.__name__} failed with {type(error).__name__}: {error}"
        return report_failure(event, f"everyagent: not checked: {failure}. Tell the user.")


def _at_session_start(features: list[str]) -> Iterator[Handler]:
    if "hooks" in features:
        yield state.delete_old_files
    if "gate" in features:
        from everyagent.hooks.handlers import gate

        yield gate.install_git_hooks
        yield gate.mark_turn_start
    if "instructions" in features:
        from everyagent.hooks.handlers import missed_sources

        yield missed_sources.supply_instructions
    if "skills" in features:
        from everyagent.hooks.handlers import missed_sources

        yield missed_sources.list_skills
    if "replaced-user-text" in features:
        from everyagent.hooks.handlers import replaced_user_text

        yield replaced_user_text.supply
    if "handoff" in features:
        from everyagent.hooks.handlers import handoff

        yield handoff.mention_unfinished_work
    if "docs" in features:
        from everyagent.hooks.handlers import documents

        yield documents.show_overview


def _at_prompt(features: list[str]) -> Iterator[Handler]:
    from everyagent.hooks.handlers import gate

    if "hooks" in features:
        yield gate.remember_config
    if "gate" in features:
        yield gate.mark_turn_start


def _before_tool(features: list[str]) -> Iterator[Handler]:
    if "gate" in features:
        from everyagent.hooks.handlers import gate

        yield gate.refuse_bypass
    if "permissions" in features:
        from everyagent.hooks.handlers import denials

        yield denials.refuse_denied
    if "hooks" in features:
        from everyagent.hooks.handlers import generated_files

        yield generated_files.refuse_write
    if "docs" in features:
        from everyagent.hooks.handlers import documents

        yield documents.refuse_direct_write
        yield documents.show_constraints
    if "gate" in features:
        yield gate.install_git_hooks
        yield gate.reenable_git_hooks


def _after_tool(features: list[str]) -> Iterator[Handler]:
    if "hooks" in features:
        from everyagent.hooks.handlers import generated_files

        yield generated_files.ask_for_sync
    if "gate" in features:
        from everyagent.hooks.handlers import gate

        yield gate.report_written_files
    if "docs" in features:
        from everyagent.hooks.handlers import documents

        yield documents.show_constraints
        yield documents.validate_changed


def _at_compact(features: list[str]) -> Iterator[Handler]:
    yield from _checkpoint(features)
    if "docs" in features:
        from everyagent.hooks.handlers import documents

        yield documents.forget_shown


def _at_stop(features: list[str]) -> Iterator[Handler]:
    from everyagent.hooks.handlers import gate

    yield from _checkpoint(features)
    yield gate.report_loosened_config  # This depends on no feature, as the agent may have switched it off.
    if "gate" in features:
        yield gate.report_written_files
        yield gate.report_unchecked_commits
    if "docs" in features:
        from everyagent.hooks.handlers import open_choices

        yield open_choices.ask_to_record


def _checkpoint(features: list[str]) -> Iterator[Handler]:
    if "handoff" in features:
        from everyagent.hooks.handlers import handoff

        yield handoff.write_checkpoint


_HANDLERS_BY_EVENT = {
    "session-start": _at_session_start,
    "prompt": _at_prompt,
    "pre-tool": _before_tool,
    "post-tool": _after_tool,
    "compact": _at_compact,
    "interrupt": _checkpoint,
    "stop": _at_stop,
}
