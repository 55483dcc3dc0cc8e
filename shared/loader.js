// Written by `everyagent sync`. It loads the plugin that ships with everyagent.
import { spawnSync } from "node:child_process";

const alias = @ALIAS@;
const git = ["-C", `${import.meta.dirname}/../..`, "-c", alias, "everyagent"];
const { stdout } = spawnSync("git", git, { input: crypto.randomUUID() });
// The reply is the plugin's URL, or a notice that everyagent is not installed.
let reply = String(stdout ?? "");
const plugin = reply.startsWith("file:") && (await import(reply)).default;
