async function tell(_input, { parts }) {
  const part = { ...parts[0], type: "text", text: reply, synthetic: true };
  if (reply) parts.push({ ...part, id: `${part.id}e` });
  reply = "";
}
const server = async () => ({ "chat.message": tell });
export default plugin || { id: "everyagent", server };
