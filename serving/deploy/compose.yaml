services:
  orthner:
    build: .
    restart: unless-stopped
    # The server has no authentication, so its ports are published on loopback alone.
    ports:
      - "127.0.0.1:8500:8500"
      - "127.0.0.1:8501:8501"
    volumes:
      - type: bind
        source: ${MODEL_BASE:?set MODEL_BASE to the absolute path of a base of versions}
        target: /models/orthner
        read_only: true
