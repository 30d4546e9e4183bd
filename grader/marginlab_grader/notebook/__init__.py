"""Reading a notebook's cells and their roles, stripping its answers, and showing its Markdown."""
