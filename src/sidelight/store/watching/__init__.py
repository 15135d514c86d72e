"""The SQL behind cameras and events. Each function runs in its caller's transaction."""
