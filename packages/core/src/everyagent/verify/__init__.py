"""Running a real host against a scripted model, to see what reaches it."""
