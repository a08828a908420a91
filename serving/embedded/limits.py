"""What one request may ask of the server. docs/serving.md states each of these."""

MIB = 2**20

MAX_REQUEST_BYTES = 32 * MIB  # as sent, and again once a tensor's left-out values are filled in
MAX_VALUES = 2_000_000
MAX_ROW_TOKENS = 10_000  # the steps of one sentence cannot be interrupted
MAX_PADDED_BYTES = 100_000_000  # rows times the longest: foretells a reply that is far too wide
MAX_REPLY_BYTES = 64 * MIB
VALUE_BYTES = 8  # what a number or a string's slot counts as, in a reply and in memory

# A request may not grow while the others hold more than this. Larger ones are stopped sooner,
# so that stalled uploads leave room for a client's batches.
UNCOUNTED_BYTES = MIB // 4
BATCH_BYTES = 8 * MIB
HELD_BESIDE_A_BATCH = 192 * MIB
HELD_BESIDE_MORE = 128 * MIB

MAX_WAITING = 64
TRANSFER_SECONDS = 30.0  # to send a request, and again to take its reply
GRACE_SECONDS = 25.0  # with time to spare, since Kubernetes kills after 30
