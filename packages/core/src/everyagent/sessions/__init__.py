"""The memory flow: a host's transcript, one log, the work that it shows, a brief, another host."""
