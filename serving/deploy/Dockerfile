# The build context is this folder. Mount a base of versions at /models/orthner.
FROM tensorflow/serving:2.15.1

COPY models.config batching.config /etc/orthner/
USER 65534:65534

# A request holds a gRPC thread while it waits for its batch, and the default is 4 for each core.
ENTRYPOINT ["tensorflow_model_server", \
    "--port=8500", \
    "--rest_api_port=8501", \
    "--grpc_max_threads=256", \
    "--model_config_file=/etc/orthner/models.config", \
    "--enable_batching", \
    "--batching_parameters_file=/etc/orthner/batching.config"]
