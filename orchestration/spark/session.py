"""A Spark session that keeps its files in the study's folder, and patient data out of its log."""

import os
import shutil
from contextlib import chdir
from pathlib import Path

import pyspark
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sepsimart.python_assets.environment import environment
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


def spark_session(master: str, folder: Path) -> SparkSession:
    """A new session with its files in `folder`. Its Java process ends when this process does."""
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise InputError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
    folder.mkdir()
    variables: dict[str, str] = {}
    settings = _PRIVATE | _SQL_SETTINGS
    if not master and not {"SPARK_HOME", "SPARK_CONF_DIR"} & os.environ.keys():
        master = "local[*]"
    if "SPARK_HOME" not in os.environ:
        variables |= {"SPARK_HOME": str(_private_home(folder)), "SPARK_SCALA_VERSION": "2.13"}
    if master.startswith("local"):
        variables |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_DIRS": str(folder)}
        settings |= _ON_THIS_MACHINE
    if master:
        settings["spark.master"] = master
    try:
        # Spark litters its working folder, and by default keeps its tables there.
        with environment(variables), chdir(folder):
            return SparkSession.builder.appName("sepsimart").config(map=dict(settings)).getOrCreate()
    except PySparkException:
        raise InputError(f"Spark did not start with the master {master!r}. Check --master, and Java.") from None


def _private_home(folder: Path) -> Path:
    """Make a SPARK_HOME inside the folder.

    Local executors write logs there, and by default it is the installed package.
    """
    home = folder / "home"
    (home / "conf").mkdir(parents=True)
    (home / "conf" / "log4j2.properties").write_text(_NO_LOG)
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(Path(pyspark.__file__).parent / part)
    return home
