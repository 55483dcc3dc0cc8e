// Written by everyagent. It relays the host's events to the launcher and decides nothing.
import { spawnSync } from "node:child_process";

const { tools, timeouts, sh, anyShell, root } = SETTINGS;
const startedSessions = new Set();

// Sends one event to the launcher, and returns `{deny}` or `{say, input}`. It never throws, as that would block the host.
// It is synchronous because a host that does not wait for its end-of-turn handlers would exit first.
function relay(event, payload) {
  if (!tools[event] || (tools[event].length && !tools[event].includes(payload.tool_name))) return {};
  try {
    const command = (process.platform === "win32" ? anyShell : sh).replace("@EVENT@", event);
    const cwd = root ?? payload.cwd;
    // Without this variable, Windows would run a `git.exe` that came with the repository.
    const env = { ...process.env, NoDefaultCurrentDirectoryInExePath: "1" };
    const timeout = Math.ceil(60 + (timeouts[event] ?? 0)) * 1000;
    const options = { shell: true, cwd, env, input: JSON.stringify(payload), timeout, windowsHide: true };
    return JSON.parse(spawnSync(command, options).stdout);
  } catch {
    return {};
  }
}

// Returns the text to add to a prompt. The first prompt that we see also counts as the session's start.
function contextForPrompt(session, prompt) {
  const start = startedSessions.has(session.session_id) ? {} : relay("session-start", session);
  startedSessions.add(session.session_id);
  const reply = relay("prompt", { ...session, prompt });
  return [start.say, reply.say].filter(Boolean).join("\n");
}
