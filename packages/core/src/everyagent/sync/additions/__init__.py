"""One person's additions to a project: hosts, servers and prompts that only this clone gets."""
