// Written by `everyagent plugin install`.
import { fileURLToPath } from "node:url";
import shim, { relay } from "./shim.js";

const pluginPaths = (name) => [fileURLToPath(new URL(name, import.meta.url))];
const isInProject = ({ cwd }) => relay("here", { cwd }).here;

const tool = {
  name: "everyagent",
  label: "everyagent",
  description: 'Runs an everyagent command that changes nothing, such as ["status"], ["check"] or ["doctor"].',
  parameters: {
    type: "object",
    properties: { arguments: { type: "array", items: { type: "string" }, description: "The words after `everyagent`." } },
    required: ["arguments"],
  },
  async execute(_id, input, _signal, _onUpdate, { cwd }) {
    const { say, deny } = relay("ask", { cwd, arguments: input.arguments });
    if (!say) throw new Error(deny ?? "everyagent did NOT run, or took over a minute. Run it in the shell.");
    return { content: [{ type: "text", text: say }], details: {} };
  },
};

export default function (pi) {
  shim(pi);
  pi.on("session_start", (_event, ctx) => {
    if (isInProject(ctx)) pi.registerTool(tool);
  });
  pi.on("resources_discover", (_event, ctx) => {
    if (isInProject(ctx)) return { skillPaths: pluginPaths("skills"), promptPaths: pluginPaths("prompts") };
  });
}
