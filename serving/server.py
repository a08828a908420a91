"""`orthner serve`: TensorFlow Serving's protocol, for machines without Docker."""

from __future__ import annotations

import argparse
import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from keras_orthner.commands.shell import Parser, positive, run
from keras_orthner.errors import OrthnerError
from keras_orthner.runtime import import_tensorflow, usable_cores
from keras_orthner.stored import PRETRAINED, versions
from serving.embedded.settings import Settings

__all__: list[str] = []


def main(argv: Sequence[str] | None = None, program: str = "python -m serving.server") -> int:
    return run(lambda: _serve(_settings(argv, program)))


def _parser(program: str) -> Parser:
    parser = Parser(program, "Serve a model over TensorFlow Serving's gRPC and REST protocols.")
    add = parser.add_argument
    add(
        "--model_base_path",
        metavar="BASE",
        help="a folder of numbered versions, or a run (default: the pretrained model)",
    )
    add(
        "--model_name",
        default="default",
        metavar="NAME",
        help="the name that clients ask for (default: %(default)s)",
    )
    add("--port", type=_port, default=8500, help="for gRPC (default: %(default)s)")
    add("--rest_api_port", type=_port, default=0, metavar="PORT", help="for REST (default: off)")
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add(
        "--file_system_poll_wait_seconds",
        type=_whole_number,
        default=1,
        metavar="N",
        help="how often to look for a new version; 0 looks once (default: %(default)s)",
    )
    add(
        "--grpc_max_threads",
        type=positive,
        metavar="N",
        help="small requests that run at once, and pieces of large ones (default: the cores)",
    )
    for flag, meaning in (
        ("--enable_serialization_as_tensor_content", "reply in tensor_content, not typed fields"),
        ("--enable_grpc_healthcheck_service", "changes nothing: the health service is always on"),
    ):
        add(flag, type=_boolean, nargs="?", const=True, default=False, metavar="BOOL", help=meaning)
    return parser


def _whole_number(value: str) -> int:
    if not value.isdecimal():
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number of 0 or more")
    return int(value)


def _port(value: str) -> int:
    if not value.isdecimal() or int(value) > 65535:
        raise argparse.ArgumentTypeError(f"{value!r} is not a port number")
    return int(value)


def _boolean(value: str) -> bool:
    if value.lower() not in ("true", "false", "1", "0"):
        raise argparse.ArgumentTypeError(f"{value!r} is neither true nor false")
    return value.lower() in ("true", "1")


def _base(model_base_path: str | None) -> Path:
    path = PRETRAINED if model_base_path is None else Path(model_base_path).expanduser().absolute()
    for base in (path / "export", path):
        if versions(base):
            return base
    if (path / "saved_model.pb").exists():
        raise OrthnerError(f"{path} is a single version. Name the folder of numbered versions.")
    cause = "holds no numbered version" if path.exists() else "does not exist"
    raise OrthnerError(f"{path} {cause}. Write one with `python -m export.saved_model`.")


def _settings(argv: Sequence[str] | None, program: str) -> Settings:
    parser = _parser(program)
    flags, unknown = parser.parse_known_args(argv)
    if unknown and unknown[0].startswith("--"):
        parser.error(
            f"{unknown[0].partition('=')[0]} is not implemented by this server. "
            "Leave it out, or use tensorflow_model_server"
        )
    if unknown:
        parser.error(f"{unknown[0]!r} follows no flag. Name the model with --model_base_path")
    if flags.port in (0, flags.rest_api_port):
        parser.error("--port must be neither 0 nor the same as --rest_api_port")
    for flag in ("model_name", "host"):
        if not getattr(flags, flag):
            parser.error(f"--{flag} is empty. Give it a value or leave it out")
    return Settings(
        model_name=flags.model_name,
        base=_base(flags.model_base_path),
        host=flags.host,
        grpc_port=flags.port,
        rest_port=flags.rest_api_port,
        poll_seconds=flags.file_system_poll_wait_seconds,
        threads=flags.grpc_max_threads or usable_cores(),
        as_content=flags.enable_serialization_as_tensor_content,
    )


def _serve(settings: Settings) -> None:
    log = logging.getLogger("serving")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    import_tensorflow(to_tag=True)
    from serving.embedded.lifecycle import serve

    serve(settings)


if __name__ == "__main__":
    sys.exit(main())
