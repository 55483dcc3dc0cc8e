"""What loops and reviews share: starting a headless host, reading its errors, and a throwaway worktree."""
