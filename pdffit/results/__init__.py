"""What a run leaves: its folder, and the objects that read it."""
