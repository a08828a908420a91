from pathlib import Path

from setuptools import find_packages, setup

# tensorflow-addons, which training needs, has wheels for these platforms alone.
TRAINS = (
    "python_version < '3.12' and (sys_platform == 'darwin'"
    " or (sys_platform == 'linux' and platform_machine == 'x86_64'))"
)
ONLY_TAGS = (
    "python_version >= '3.12' or (sys_platform != 'darwin'"
    " and (sys_platform != 'linux' or platform_machine != 'x86_64'))"
)
# From 26, pyarrow needs NumPy 2 without declaring it, and TensorFlow 2.15 needs NumPy 1.
PYARROW = [f"pyarrow>=18,<26; {TRAINS}", f"pyarrow>=18; {ONLY_TAGS}"]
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
    entry_points={"console_scripts": ["orthner = keras_orthner.__main__:program"]},
    install_requires=[
        f"tensorflow==2.15.1; {TRAINS}",
        f"tensorflow-addons==0.23.0; {TRAINS}",
        f"tensorflow-serving-api==2.15.1; {TRAINS}",
        f"gensim>=4.4,<5; {TRAINS}",
        f"matplotlib>=3.8; {TRAINS}",
        f"tabulate>=0.9; {TRAINS}",
        f"setuptools<81; {TRAINS}",  # TensorBoard 2.15 imports its pkg_resources
        f"tensorflow>=2.16; {ONLY_TAGS}",
        f"tensorflow-serving-api>=2.16; {ONLY_TAGS}",
        f"onnx<1.19; {TRAINS}",  # later ones need a newer ml-dtypes than TensorFlow 2.15 takes
        "aiohttp>=3.9",
        "grpcio-health-checking>=1.48",
        "prometheus-client>=0.17",
        *TO_TAG,
    ],
    extras_require={
        "parquet": PYARROW,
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
            "xlwt",
        ],
        "lint": ["import-linter", "mypy", "ruff"],
    },
)
