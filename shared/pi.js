export default function (pi) {
  const session = ({ cwd, sessionManager }) => ({ session_id: sessionManager.getSessionId(), cwd });
  const call = (event, ctx) => ({ ...session(ctx), tool_name: event.toolName, tool_input: event.input });
  const message = (content) => ({ customType: "everyagent", content, display: true });

  pi.on("before_agent_start", (event, ctx) => {
    const text = contextForPrompt(session(ctx), event.prompt);
    if (text) return { message: message(text) };
  });
  pi.on("tool_call", (event, ctx) => {
    const { deny, input } = relay("pre-tool", call(event, ctx));
    if (deny) return { block: true, reason: deny };
    Object.assign(event.input, input);
  });
  pi.on("tool_result", (event, ctx) => {
    const { say } = relay("post-tool", call(event, ctx));
    if (say) return { content: [...event.content, { type: "text", text: say }] };
  });
  pi.on("session_before_compact", (_event, ctx) => {
    relay("compact", session(ctx));
  });
  pi.on("agent_before_settle", (event, ctx) => {
    const last = event.context?.contextMessages?.findLast(({ role }) => role === "assistant");
    const last_assistant_message = last?.content.map((part) => part.text ?? "").join("\n");
    const { say } = relay("stop", { ...session(ctx), last_assistant_message });
    if (say) return { continue: true, entries: [...event.entries, { type: "custom_message", ...message(say) }] };
  });
  pi.on("session_shutdown", (_event, ctx) => {
    relay("session-end", session(ctx));
  });
  pi.on("agent_settled", (event, ctx) => {
    if (event.aborted) relay("interrupt", session(ctx));
  });
}
