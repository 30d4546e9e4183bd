"""nbgrader's exchange, which is how it runs on JupyterHub."""
