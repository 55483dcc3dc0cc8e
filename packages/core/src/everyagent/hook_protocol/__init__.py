"""What passes between a host and everyagent: events, replies, and the launcher script that carries them."""
