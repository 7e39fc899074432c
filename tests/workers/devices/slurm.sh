#!/usr/bin/env bash
# Starts a real one-node Slurm, tunes through it, cancels its job in mid-run, and checks that the run ends well and
# leaves the queue empty. All of it lives in namespaces of its own, with no network but loopback, and ends with this
# script. It needs root, slurm-wlm, munge, iproute2 and python3; without them it exits with 77, for "skipped".
# Usage: tests/workers/devices/slurm.sh [build/release/bin/tunewright-cli]
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
cli=$(realpath "${1:-build/release/bin/tunewright-cli}")
isolated=(unshare --net --pid --mount-proc --fork --kill-child)

skip() {
    echo "Skipped: $1"
    exit 77
}

if [[ $$ != 1 || ! -v TUNEWRIGHT_IN_NAMESPACE ]]; then
    for tool in slurmctld slurmd srun munged mungekey ip python3; do
        command -v "$tool" >/dev/null || skip "$tool is not installed."
    done
    "${isolated[@]}" true || skip "no namespaces can be made; run it as root."
    TUNEWRIGHT_IN_NAMESPACE=1 exec "${isolated[@]}" bash "$0" "$cli"
fi

work=$(mktemp -d)
trap 'cd /; rm -rf "$work" 2>/dev/null || true' EXIT
cd "$work"
unset "${!SLURM_@}"
export SLURM_CONF=$work/slurm.conf TUNEWRIGHT_SETTINGS=$work/settings.toml TUNEWRIGHT_MACHINE_LOCK=$work/lock
export HOME=$work/home

fail() {
    echo "FAILED: $1"
    tail -n 15 ./*.log
    exit 1
}

await() {
    local what=$1 end=$((SECONDS + 120))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < end)) || fail "waited in vain for $what."
        sleep 0.2
    done
    echo "ok: $what"
}

jobs_in() { squeue --noheader --states="$1" --format=%i; }
has_jobs() { [[ -n $(jobs_in "$1") ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
node_is_idle() { [[ $(sinfo --noheader --format=%T) == idle ]]; }
no_runner_is_left() { ! grep -qs tunewright-runn /proc/[0-9]*/comm; }
count_trials() { "$cli" trials --study "$@" --json | python3 -c 'import json, sys; print(len(json.load(sys.stdin)))'; }
has_trials() { (($(count_trials "$1") >= $2)); }

start_slurm() {
    ip link set lo up
    # The resolver wants an address other than 127.0.0.1 before it believes in IPv4.
    ip address add 127.0.0.2/8 dev lo
    mkdir home state spool
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MpiDefault=none
MailProg=/bin/true
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 Features=fast
PartitionName=short Nodes=node Default=YES MaxTime=30
END
    mungekey --create --keyfile=munge.key
    munged --foreground --force --socket="$work/munge.socket" --key-file="$work/munge.key" \
        --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" >munged.log 2>&1 &
    await "munge" munge --no-input --socket="$work/munge.socket"
    slurmctld -D >slurmctld.log 2>&1 &
    await "the controller" sinfo
    slurmd -D -N node >slurmd.log 2>&1 &
    await "an idle node" node_is_idle
}

tune() {
    # Job control keeps the shell from making its background job ignore SIGINT.
    set -m
    "$cli" tune dense:m=16,n=48,k=32 --device cluster --tuner random --study "$@" >tuner.log 2>&1 &
    tuner=$!
    set +m
}

start_slurm

"$cli" devices add cluster --partition short --constraint fast --count 2 --time-limit 10 || fail "adding the device."
if "$cli" devices add nowhere --partition absent 2>refusal.log || ! grep -qi "invalid partition" refusal.log; then
    fail "a partition that does not exist was not refused."
fi

tune cancelled.tw --trials 60 --cooldown 250ms
await "trials through Slurm" has_trials cancelled.tw 4
[[ $(squeue --noheader --states=RUNNING --format="%P %f %l" | sort -u) == "short fast 10:00" ]] ||
    fail "the jobs do not have the device's partition, constraint and time limit."
scancel --name=tunewright
wait "$tuner" || fail "the run did not survive scancel."
grep -q "has joined" tuner.log || fail "the run was not interrupted."
[[ $(count_trials cancelled.tw --status ok) == 60 ]] || fail "a trial was lost or blamed."
echo "ok: the run survived scancel"
await "an empty queue after the run" queue_is_empty

# Three runners on two CPUs: one of them waits in the queue.
sed -i 's/^count = 2/count = 3/' settings.toml
tune paused.tw --trials 40 --cooldown 250ms
await "a job that waits" has_jobs PENDING
await "trials before the pause" has_trials paused.tw 2
"$cli" control --study paused.tw pause || fail "pausing."
await "an empty queue during the pause" queue_is_empty
"$cli" control --study paused.tw continue || fail "continuing."
wait "$tuner" || fail "the run did not go on after its pause."
[[ $(count_trials paused.tw --status ok) == 40 ]] || fail "the pause cost a trial."
await "an empty queue after the run" queue_is_empty

for signal in INT KILL; do
    tune "$signal.tw" --trials 1000 --cooldown 250ms
    await "a job that waits" has_jobs PENDING
    await "trials beside it" has_trials "$signal.tw" 2
    kill -s "$signal" "$tuner"
    wait "$tuner" 2>/dev/null || true
    await "an empty queue after SIG$signal" queue_is_empty
    await "no runner after SIG$signal" no_runner_is_left
done
echo "Passed."
