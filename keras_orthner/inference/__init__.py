"""From text to mentions: the text rules, the encoder, the decoder and the document rules."""
