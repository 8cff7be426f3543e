"""A Spark session that keeps its files in the study's folder, and patient data out of its log."""

import os
import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

import pyspark
from pyspark import SparkContext
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sepsimart.python_assets.errors import InputError

_SQL_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.legacy.parquet.nanosAsLong": "true",  # pandas writes nanoseconds, which Spark has no type for
}
_PRIVATE = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",  # a failed task's log quotes the value that it failed on
    "spark.executor.syncLogLevel.enabled": "true",
    "spark.hadoop.fs.permissions.umask-mode": "027",
}
# Without an appender, Spark would fall back on its own settings.
_NO_LOG = """
rootLogger.level = off
rootLogger.appenderRef.none.ref = none
appender.none.type = Null
appender.none.name = none
"""
_ON_THIS_MACHINE = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "4g",
    "spark.driver.maxResultSize": "0",
    "spark.sql.shuffle.partitions": "8",
}


@contextmanager
def spark_session(master: str, scratch: Path) -> Iterator[SparkSession]:
    """The session that the caller's program already has, or else a new one that ends with the run."""
    borrowed = SparkSession.getActiveSession()
    spark = borrowed or _start(master, scratch / "spark")
    before = {key: spark.conf.get(key) for key in _SQL_SETTINGS}
    for key, value in _SQL_SETTINGS.items():
        spark.conf.set(key, value)
    try:
        yield spark
    finally:
        for key, earlier in before.items():
            spark.conf.set(key, earlier or "")
        if not borrowed:
            _stop(spark)


def _start(master: str, folder: Path) -> SparkSession:
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise InputError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
    folder.mkdir()
    environment: dict[str, str] = {}
    settings = dict(_PRIVATE)
    if not master and not {"SPARK_HOME", "SPARK_CONF_DIR"} & os.environ.keys():
        master = "local[*]"
    if "SPARK_HOME" not in os.environ:
        environment |= {"SPARK_HOME": str(_private_home(folder)), "SPARK_SCALA_VERSION": "2.13"}
    if master.startswith("local"):
        environment |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_DIRS": str(folder)}
        settings |= _ON_THIS_MACHINE
    if master:
        settings["spark.master"] = master
    original = dict(os.environ)
    os.environ.update(environment)
    try:
        # Spark litters its working folder, and by default keeps its tables there.
        with chdir(folder):
            return SparkSession.builder.appName("sepsimart").config(map=dict(settings)).getOrCreate()
    except PySparkException:
        raise InputError(f"Spark did not start with the master {master!r}. Check --master, and Java.") from None
    finally:
        os.environ.clear()
        os.environ.update(original)


def _private_home(folder: Path) -> Path:
    """Executors on this machine write their logs under Spark's home, which would be the installed package."""
    home = folder / "home"
    (home / "conf").mkdir(parents=True)
    (home / "conf" / "log4j2.properties").write_text(_NO_LOG)
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(Path(pyspark.__file__).parent / part)
    return home


def _stop(spark: SparkSession) -> None:
    """Ends Java too: it would otherwise live on in a folder that is about to be removed."""
    spark.stop()
    gateway: Any = SparkContext._gateway
    SparkContext._gateway = SparkContext._jvm = None
    if gateway:
        gateway.shutdown()
        gateway.proc.stdin.close()
        gateway.proc.wait()
