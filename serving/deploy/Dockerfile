# The build context is this folder. Mount a base of versions at /models/orthner.
FROM tensorflow/serving:2.15.1

COPY models.config batching.config /etc/orthner/
USER 65534:65534

ENTRYPOINT ["tensorflow_model_server", \
    "--port=8500", \
    "--rest_api_port=8501", \
    "--model_config_file=/etc/orthner/models.config", \
    "--enable_batching", \
    "--batching_parameters_file=/etc/orthner/batching.config"]
