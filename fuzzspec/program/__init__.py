"""A case read through its ops' declarations: its shapes and dtypes, its checks and its edits."""
