"""`connect` and `python -m serving.client`: the Tagger and `orthner tag`, run on a server."""

from __future__ import annotations

import ssl
import sys
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from keras_orthner.commands.shell import Parser, run
from keras_orthner.commands.tag import add_tagging_options, tag_inputs
from keras_orthner.errors import OrthnerError
from keras_orthner.tagger import Tagger, open_terms

__all__ = ["connect"]

_TIMEOUT = 60.0
_MAX_TIMEOUT = 1_000_000


def connect(
    target: str,
    model_name: str,
    *,
    model_version: int | None = None,
    version_label: str | None = None,
    timeout: float = _TIMEOUT,
    tls: bool = False,
    tls_ca: str | PathLike[str] | None = None,
    terms: Iterable[str | PathLike[str]] = (),
) -> Tagger:
    """Return a Tagger that runs on the TensorFlow Serving server at `target`, HOST:PORT.

    The newest version answers, unless `model_version` or `version_label` names another.
    `timeout` is each request's deadline in seconds, retries included. `tls` trusts gRPC's usual
    authorities, and `tls_ca` those in a PEM file instead. `terms` are term lists, which are
    matched in this process. Failures raise OrthnerError.
    """
    if not target or target.startswith(("http://", "https://")):
        raise OrthnerError(f"The target is {target!r}. Give HOST:PORT, with the gRPC port.")
    if model_version is not None and version_label is not None:
        raise OrthnerError("Both a model version and a version label were given. Give one.")
    if model_version is not None and not 0 <= model_version < 2**63:
        raise OrthnerError(f"The model version is {model_version}. Give a version's number.")
    if not 0 < timeout <= _MAX_TIMEOUT:
        raise OrthnerError(
            f"The timeout is {timeout:g}. Give seconds, above 0 and up to {_MAX_TIMEOUT:,}."
        )
    certificates = None if tls_ca is None else _certificates(Path(tls_ca).expanduser())
    listed = open_terms(terms)
    from serving.remote import RemoteBackend

    backend = RemoteBackend(
        target,
        model_name,
        version=version_label if model_version is None else model_version,
        timeout=timeout,
        tls=tls or certificates is not None,
        root_certificates=certificates,
    )
    try:
        return Tagger(backend)._with_terms(listed)
    except BaseException:
        backend.close()
        raise


def _certificates(path: Path) -> bytes:
    try:
        ssl.create_default_context(cafile=path)  # gRPC would only say that it cannot connect
    except OSError as error:
        cause = "holds no certificate" if isinstance(error, ssl.SSLError) else "cannot be read"
        raise OrthnerError(f"{path} {cause}. Name the authority's PEM file.") from error
    return path.read_bytes()


def _main() -> None:
    parser = Parser("python -m serving.client", "Tag text on a TensorFlow Serving server.")
    add_tagging_options(parser)
    add = parser.add_argument_group("the server").add_argument
    add("--target", default="localhost:8500", metavar="HOST:PORT", help="(default: %(default)s)")
    add("--model_name", default="default", metavar="NAME", help="(default: %(default)s)")
    add("--model_version", type=int, metavar="N", help="the version to use (default: the newest)")
    add("--version_label", metavar="LABEL", help="a version by its label on the server")
    add(
        "--timeout",
        type=float,
        default=_TIMEOUT,
        metavar="SECONDS",
        help="each request's deadline, retries included (default: %(default)g)",
    )
    add("--tls", action="store_true", help="connect over TLS")
    add("--tls_ca", metavar="FILE", help="connect over TLS, trusting this PEM file's authorities")
    arguments = parser.parse_intermixed_args()
    tag_inputs(
        arguments,
        lambda: connect(
            arguments.target,
            arguments.model_name,
            model_version=arguments.model_version,
            version_label=arguments.version_label,
            timeout=arguments.timeout,
            tls=arguments.tls,
            tls_ca=arguments.tls_ca,
        ),
    )


if __name__ == "__main__":
    sys.exit(run(_main))
