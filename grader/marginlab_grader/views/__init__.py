"""The only writer of gradebook.db, submitted/, autograded/ and history/.

Each can be deleted, and comes back. What a person changed in one is absorbed into the record first.
"""
