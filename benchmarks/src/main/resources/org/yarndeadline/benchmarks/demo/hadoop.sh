#!/usr/bin/env bash
# A Hadoop client for the demo cluster whose files are in this folder.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

case ${1:-} in
  fs) main=(org.apache.hadoop.fs.FsShell) ;;
  jar) main=(org.apache.hadoop.util.RunJar) ;;
  wordcount) main=(org.yarndeadline.benchmarks.demo.WordCount) ;;
  application) main=(org.apache.hadoop.yarn.client.cli.ApplicationCLI application) ;;
  rmadmin) main=(org.apache.hadoop.yarn.client.cli.RMAdminCLI) ;;
  *)
    echo "usage: $0 fs|jar|wordcount|application|rmadmin [ARGUMENT...]" >&2
    exit 2
    ;;
esac
shift
exec "$here/jdk/bin/java" "@$here/jvm-options" -XX:TieredStopAtLevel=1 \
  -cp "$here/conf:$here/classpath.jar" "${main[@]}" "$@"
