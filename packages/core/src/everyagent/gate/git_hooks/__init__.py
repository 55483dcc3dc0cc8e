"""Making git ask the gate, beside whatever hooks a clone already has."""
