"""The only place where anything is decided. It rebuilds every program and loads no LP solver."""
