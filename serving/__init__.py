"""The gRPC client, the embedded server and the Spark job."""
