"""What a config entry may say."""
