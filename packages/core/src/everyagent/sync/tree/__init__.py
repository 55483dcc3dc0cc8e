"""A read-only view of a project's files, from the disk, a home folder or git, with changes staged on top."""
