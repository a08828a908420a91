"""What a Tagger runs on."""
