"""What each host loads, and what that costs in tokens. It is worked out from the files alone."""
