"""What all features share when `init` turns a host's own files into sources."""
