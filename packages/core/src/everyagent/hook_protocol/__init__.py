"""What passes between a host and us: events, replies, and the launcher that carries them."""
