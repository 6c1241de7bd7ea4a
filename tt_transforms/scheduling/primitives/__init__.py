"""What each step checks, and what it does to the draft. The handles document them for users."""
