"""The parts of `serving.spark`. They import pyspark only when it is used."""
