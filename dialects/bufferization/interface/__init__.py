"""What a dialect or a plugin uses to make its ops bufferizable."""
