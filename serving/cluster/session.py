"""The command's connection to Spark."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from keras_orthner.errors import OrthnerError
from keras_orthner.runtime import usable_cores

_LOOPBACK = "127.0.0.1"
_MASTER = re.compile(r"local(-cluster)?(\[.+\])?|yarn|spark://.+:\d+|k8s://.+")


def missing_requirement() -> str | None:
    """Why Spark cannot start here, and the remedy."""
    if find_spec("pyspark") is None:
        return "pyspark is not installed. In a clone, run: pip install '.[spark]'"
    if home := os.environ.get("JAVA_HOME"):
        if not shutil.which("java", path=Path(home, "bin")):
            return f"JAVA_HOME is {home}, which holds no Java. Correct it, or unset it."
    elif not shutil.which("java"):
        return (
            "Spark needs Java, and there is none on the PATH. "
            "Install Java 17 or 21, such as Debian's default-jre-headless or conda-forge's openjdk."
        )
    return None


def master_url(value: str) -> str:
    """An argparse type. Spark's own answer to a mistyped one is a stack trace."""
    if not _MASTER.fullmatch(value):
        raise argparse.ArgumentTypeError(
            f"{value!r} is not like spark://HOST:PORT, k8s://URL, yarn or local[N]"
        )
    return value


@contextmanager
def spark_context(master: str | None, cores: int | None) -> Iterator[Any]:
    """A SparkContext, whose failures become one line. One that is running already is borrowed."""
    from py4j.protocol import Py4JError
    from pyspark import SparkConf, SparkContext
    from pyspark.errors import PySparkException

    borrowed = SparkContext._active_spark_context
    # Spark's default is the first python3 on the PATH, which may lack this package.
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    settings = _settings(master, cores)
    if settings.get("spark.driver.bindAddress"):
        os.environ.setdefault("SPARK_LOCAL_IP", _LOOPBACK)
    try:
        context = borrowed or SparkContext(conf=SparkConf().setAll(list(settings.items())))
    except PySparkException:
        raise OrthnerError(
            "Spark did not start. See its messages above, and check that Java is 17 or 21."
        ) from None
    except Py4JError as error:
        raise OrthnerError(f"Spark did not start ({_cause(error)}). Check --master.") from None
    try:
        yield context
    except (Py4JError, PySparkException) as error:
        raise OrthnerError(
            f"Spark stopped the job ({_cause(error)}). Check --master, and that PYSPARK_PYTHON has "
            "keras-orthner on every worker. Then repeat the command; the finished outputs are kept."
        ) from None
    finally:
        if not borrowed:
            context.stop()


def _settings(master: str | None, cores: int | None) -> dict[str, str]:
    settings = {
        "spark.app.name": "keras-orthner",
        "spark.ui.showConsoleProgress": "false",
    }
    submitted = "PYSPARK_GATEWAY_PORT" in os.environ  # spark-submit has chosen the master
    if master or not submitted:
        settings["spark.master"] = master or f"local[{cores or usable_cores()}]"
    if settings.get("spark.master", "").startswith("local"):  # nothing need reach it from outside
        settings["spark.driver.bindAddress"] = settings["spark.driver.host"] = _LOOPBACK
        settings["spark.ui.enabled"] = "false"
        settings["spark.log.level"] = "OFF"  # on a cluster, its warnings say why a job waits
    elif cores:
        settings["spark.cores.max"] = str(cores)
    return settings


def _cause(error: Exception) -> str:
    """The innermost of the messages, without the stack traces around them."""
    lines = [line for line in str(error).splitlines() if line[:1].strip() and ": " in line]
    return (lines or [type(error).__name__])[-1].strip(":. ")[:300]
