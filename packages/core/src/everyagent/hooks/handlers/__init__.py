"""What we do at each event. A handler takes the event and returns a `Reply` or nothing."""

from everyagent.hook_protocol.event import Event, Reply

# For each event, in order: the feature that a handler belongs to, its module in `events`, and its name.
HANDLERS = {
    "session-start": [
        ("hooks", "state", "forget_old"),
        ("gate", "handlers.gate", "wire"),
        ("gate", "handlers.gate", "begin_turn"),
        ("instructions", "handlers.missed_sources", "supply_instructions"),
        ("skills", "handlers.missed_sources", "list_skills"),
        ("handoff", "handlers.handoff", "remind"),
        ("docs", "handlers.documents", "recap"),
    ],
    "prompt": [("gate", "handlers.gate", "begin_turn")],
    "pre-tool": [
        ("gate", "handlers.gate_bypass", "refuse_bypass"),
        ("permissions", "handlers.denials", "refuse_denied"),
        ("hooks", "handlers.generated_files", "refuse_write"),
        ("docs", "handlers.documents", "refuse_direct_write"),
        ("docs", "handlers.documents", "tell_constraints"),
        ("gate", "handlers.gate", "wire"),
        ("gate", "handlers.gate", "restore_hooks"),
    ],
    "post-tool": [
        ("gate", "handlers.gate", "report_written"),
        ("docs", "handlers.documents", "tell_constraints"),
        ("docs", "handlers.documents", "report_changed"),
    ],
    "compact": [("handoff", "handlers.handoff", "checkpoint"), ("docs", "handlers.documents", "forget_told")],
    "interrupt": [("handoff", "handlers.handoff", "checkpoint")],
    "stop": [
        ("handoff", "handlers.handoff", "checkpoint"),
        ("gate", "handlers.gate", "report_written"),
        ("gate", "handlers.gate", "report_slipped"),
        ("docs", "handlers.open_choices", "have_recorded"),
    ],
}
OWN_HOOKS = ("own-hooks", "handlers.team_hooks", "run_hooks")  # last, at every event


def respond(event: Event) -> Reply:
    """All that the handlers have to say, up to the first denial."""
    said, command = list[str](), ""
    for feature, module, name in (*HANDLERS.get(event.kind, ()), OWN_HOOKS):
        reply = _call(module, name, event) if feature in event.host.features else Reply()
        if reply.deny:
            return Reply(deny=reply.deny, say="\n".join(filter(None, said)))
        said.append(reply.say)
        command = reply.command or command
    return Reply(say="\n".join(filter(None, said)), command=command)


def _call(module: str, name: str, event: Event) -> Reply:
    try:
        handler = getattr(__import__(f"everyagent.hooks.{module}", fromlist=[name]), name)
        return handler(event) or Reply()
    except Exception as error:
        from everyagent.hooks import state

        text = f"everyagent: not checked: {name} failed with {type(error).__name__}: {error}. Tell the user."
        if event.kind != "stop":
            return Reply(say=text)
        # Holding the turn over a fault that comes back at each stop would never let it end.
        state.postpone(event, text)
        return Reply()
