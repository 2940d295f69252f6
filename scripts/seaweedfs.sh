#!/usr/bin/env bash
# seaweedfs.sh start|stop DIR
# An S3 server that checks signatures, on loopback only. Prints variables for `eval`.
# Binary: $SEAWEEDFS_ENV/bin (default: a folder in the cache), installed from conda-forge if missing.
set -euo pipefail
# A port below the ephemeral range on which nothing listens.
free_port() { local p; while p=$((20000 + RANDOM % 12000)); (: </dev/tcp/127.0.0.1/$p) 2>/dev/null; do :; done; echo "$p"; }
cmd=${1:?start|stop}; dir=$(realpath -m "${2:?DIR}")
env=${SEAWEEDFS_ENV:-${XDG_CACHE_HOME:-$HOME/.cache}/seaweedfs-env}
stop() { # Ends only the pid that was recorded, and only if it still refers to this directory. Its data is thrown away.
  [ -f "$dir/weed.pid" ] || return 0
  local p; p=$(cat "$dir/weed.pid")
  if grep -qaF "$dir" "/proc/$p/cmdline" 2>/dev/null; then kill -9 "$p"; fi
  rm -f "$dir/weed.pid"
}
case $cmd in
stop) stop ;;
start)
  [ -x "$env/bin/weed" ] || micromamba create -y -q -p "$env" -c conda-forge seaweedfs=4 >&2
  mkdir -p "$dir/data"; cd "$dir"
  id=$(openssl rand -hex 10); secret=$(openssl rand -base64 30); port=$(free_port)
  ( umask 077
    printf '{"identities":[{"name":"admin","credentials":[{"accessKey":"%s","secretKey":"%s"}],"actions":["Admin","Read","List","Tagging","Write"]}]}\n' \
      "$id" "$secret" > s3.json )
  ports=()
  for flag in {master,volume,filer}.port{,.grpc} s3.port.grpc; do ports+=("-$flag=$(free_port)"); done
  setsid nohup "$env/bin/weed" server -dir="$dir/data" -ip=127.0.0.1 -ip.bind=127.0.0.1 "${ports[@]}" \
    -master.peers=none -master.telemetry=false -master.volumeSizeLimitMB=16 -volume.max=32 -volume.minFreeSpace=0 \
    -filer.localSocket="$dir/filer.sock" -s3.localSocket="$dir/s3.sock" \
    -s3 -s3.port="$port" -s3.port.iceberg=0 -s3.config="$dir/s3.json" >weed.log 2>&1 </dev/null & echo $! > weed.pid
  ok=
  for _ in $(seq 240); do
    curl -fs --noproxy '*' "http://127.0.0.1:$port/status" >/dev/null && { ok=1; break; }; sleep 0.25
  done
  [ -n "$ok" ] || { tail -5 weed.log >&2; stop; exit 1; }
  printf 'WEED_URL=%s\nWEED_KEY_ID=%s\nWEED_SECRET=%s\n' "http://127.0.0.1:$port" "$id" "$secret" ;;
*) echo "usage: $0 start|stop DIR" >&2; exit 2 ;;
esac
