from pathlib import Path

from setuptools import find_packages, setup

INTEL_MAC = "sys_platform == 'darwin' and platform_machine == 'x86_64'"
NOT_INTEL_MAC = "(sys_platform != 'darwin' or platform_machine != 'x86_64')"
# Where tensorflow-addons has wheels, it sets the stack: TensorFlow 2.15, with Keras 2.
KERAS_2 = (
    "python_version < '3.12' and (sys_platform == 'darwin'"
    " or (sys_platform == 'linux' and platform_machine == 'x86_64'))"
)
KERAS_3 = (
    f"{NOT_INTEL_MAC} and (python_version >= '3.12' or (sys_platform != 'darwin'"
    " and (sys_platform != 'linux' or platform_machine != 'x86_64')))"
)
# TensorFlow's wheels for Intel Macs end at 2.16 and Python 3.12. Later Pythons there only tag.
LAST_ON_INTEL_MAC = f"{INTEL_MAC} and python_version == '3.12'"
NUMPY_1 = f"({KERAS_2}) or ({LAST_ON_INTEL_MAC})"
TRAINS = f"{NOT_INTEL_MAC} or python_version < '3.13'"
# From 26, pyarrow needs NumPy 2 without declaring it.
PYARROW = ["pyarrow>=18", f"pyarrow<26; {NUMPY_1}"]
_LINES = (
    Path(__file__).with_name("requirements-tagging.txt").read_text(encoding="utf-8").splitlines()
)
TO_TAG = [line for line in _LINES if not line.startswith("#")]
PACKAGES = ["keras_orthner", "train", "export", "serving"]

setup(
    name="keras-orthner",
    version="0.1.0",
    description="A fast biomedical named-entity tagger for machines without a GPU",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[*PACKAGES, *(f"{name}.*" for name in PACKAGES)]),
    package_data={
        "keras_orthner": [
            "py.typed",
            "pretrained/**/*",
            "linking/learnt/*.json.gz",
            "linking/learnt/*.npz",
        ],
        "train": ["corpora.sha256", "sample/*"],
    },
    entry_points={
        "console_scripts": ["orthner = keras_orthner.__main__:program"],
        "orthner.commands": ["train = train.fit:main", "serve = serving.server:main"],
        "spacy_factories": ["orthner = keras_orthner.integrations.spacy:make_component"],
    },
    install_requires=[
        f"tensorflow==2.15.1; {KERAS_2}",
        f"tensorflow-addons==0.23.0; {KERAS_2}",
        f"tensorflow-serving-api==2.15.1; {KERAS_2}",
        f"tensorflow>=2.16; {KERAS_3}",
        f"tensorflow>=2.16,<2.17; {LAST_ON_INTEL_MAC}",
        f"keras>=3.12; ({KERAS_3}) or ({LAST_ON_INTEL_MAC})",
        f"tensorflow-serving-api>=2.15.1; {TRAINS}",
        f"tensorboard>=2.20; {KERAS_3}",  # TensorFlow no longer brings it
        f"setuptools<81; {TRAINS}",  # TensorBoard imports its pkg_resources
        f"onnx<1.19; {NUMPY_1}",  # later ones need a newer ml-dtypes than those TensorFlows take
        f"onnxruntime<1.24; {INTEL_MAC}",  # its last wheels there
        f"onnxruntime>=1.24; {NOT_INTEL_MAC} and python_version >= '3.11'",
        "gensim>=4.4,<5; python_version < '3.14'",  # it has no later wheels
        "matplotlib>=3.8",
        "scipy>=1.11",
        "tabulate>=0.9",
        "aiohttp>=3.9",
        "grpcio-health-checking>=1.48",
        "prometheus-client>=0.17",
        *TO_TAG,
    ],
    extras_require={
        "pandas": ["pandas>=2.2"],
        "parquet": PYARROW,
        "spacy": ["spacy>=3.8.7,<4"],
        "spark": ["pandas>=2.2,<3", "pyspark>=4,<5", *PYARROW],
        "test": [
            "bioc",
            "duckdb",
            "h2",
            "hypothesis",
            "pandas",
            "psutil",
            "pytest",
            "pytest-xdist",
            "seqscore",
            "trustme",
            f"cryptography<47; {INTEL_MAC}",  # for trustme; later ones need Rust there
            "xlwt",
        ],
        "lint": ["import-linter", "mypy", "ruff"],
    },
)
