"""From text to mentions: the text rules, the encoder, the decoder and the document rules.

It is written once, over the operations of `ops`. NumPy's run it, and TensorFlow's trace it into
the SavedModel. So it never branches or loops on an array's values, but through `ops`.
"""
