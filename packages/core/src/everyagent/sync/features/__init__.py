"""One folder for each kind of setup: reading its sources, planning the hosts' files, and adopting."""
