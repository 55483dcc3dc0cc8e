async function server({ client, directory }) {
  const session = (id) => ({ session_id: id, cwd: directory });
  const call = ({ sessionID, tool }, args) => ({ ...session(sessionID), tool_name: tool, tool_input: args });
  const subagents = new Set();
  const aborted = new Set();
  const replies = new Map();

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (subagents.has(sessionID)) return;
      aborted.delete(sessionID);
      const prompt = parts.map((part) => part.text ?? "").join("\n");
      const text = contextForPrompt(session(sessionID), prompt);
      if (!text) return;
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}e`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "tool.execute.before": async (input, { args }) => {
      const reply = relay("pre-tool", call(input, args));
      if (reply.deny) throw new Error(reply.deny);
      Object.assign(args, reply.input);
    },
    "tool.execute.after": async (input, result) => {
      const { say } = relay("post-tool", call(input, input.args));
      if (say) result.output += `\n\n${say}`;
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      replies.set(sessionID, text);
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      relay("compact", session(sessionID));
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (type === "session.created" && properties.info?.parentID) subagents.add(id);
      if (subagents.has(id) || aborted.has(id)) return;
      if (type === "session.error" && properties.error?.name === "MessageAbortedError") {
        aborted.add(id);
        relay("interrupt", session(id));
      } else if (type === "session.idle") {
        const { say } = relay("stop", { ...session(id), last_assistant_message: replies.get(id) });
        replies.delete(id);
        if (say) await client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text: say }] } });
      }
    },
  };
}

export default { id: "everyagent", server };
