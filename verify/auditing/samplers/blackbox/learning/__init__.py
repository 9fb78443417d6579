"""Sort outputs that hardly repeat into a few cells, learned from earlier draws."""
