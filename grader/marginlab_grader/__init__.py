"""The instructor's side of marginlab.

Keep this file free of imports: the sandbox loads it, and must never hold the reference.
"""
