"""Keeps a camera's frames coming: from a local device, RTSP, or MJPEG over HTTP."""
