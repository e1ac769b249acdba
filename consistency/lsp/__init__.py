"""The language server: a way in to `review` over unsaved buffers. It writes no file."""
