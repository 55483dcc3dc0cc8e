function tell() {
  const message = { customType: "everyagent", content: reply, display: true };
  reply = "";
  if (message.content) return { message };
}
export default plugin || ((pi) => pi.on("before_agent_start", tell));
