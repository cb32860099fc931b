#!/bin/bash
# scripts/with_slurm.sh COMMAND...: start a one-node SLURM, run the command, and stop it again.
#
# Needs root and Debian's slurm-wlm, munge and iproute2. The cluster has a network of its own with
# only loopback, and keeps its state in a temporary folder, so it meets no other SLURM.
set -euo pipefail

if [ "${1:-}" != --inside ]; then
    exec unshare --net --mount "$0" --inside "$@"
fi
shift
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Name look-ups fail unless there is an address besides 127.0.0.1.

state=$(mktemp -d)
daemons=()
stop() {
    if [ ${#daemons[@]} = 3 ]; then scancel --user=root || true; fi
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$state"
}
trap stop EXIT
chmod 755 "$state"

# Snakemake hides SLURM_CONF from its jobs, so this process alone sees our file in the usual place.
unset SLURM_CONF
mount -t tmpfs tmpfs /etc/slurm
cat >/etc/slurm/slurm.conf <<END
ClusterName=one
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=main Nodes=node Default=YES State=UP
END

wait_for() {
    for _ in $(seq 100); do
        if "$@"; then return; fi
        sleep 0.2
    done
    tail "$state"/*.log >&2
    echo "SLURM did not start" >&2
    exit 1
}
node_is_idle() { [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; }

mungekey --create --keyfile="$state/munge.key"
munged --foreground --socket="$state/munge.socket" --key-file="$state/munge.key" \
    --pid-file="$state/munge.pid" --seed-file="$state/munge.seed" >"$state/munge.log" 2>&1 &
daemons+=($!)
wait_for test -S "$state/munge.socket"
slurmctld -D >"$state/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N node >"$state/slurmd.log" 2>&1 &
daemons+=($!)
wait_for node_is_idle

"$@"
