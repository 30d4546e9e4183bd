"""The warm process that forks each run, and what confines it. Linux only."""
