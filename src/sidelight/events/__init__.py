"""Tells MQTT brokers, webhooks and the page who was seen at a camera or a door."""
