#!/usr/bin/env bash
# Runs a sweep through a real single-node Slurm and again locally, and compares the estimates.
# Needs root and Debian's slurm-wlm, munge and iproute2:  envs/run tests/slurm.sh
set -euo pipefail

# The cluster gets a network of its own with loopback alone, and dies with this script.
if [ "${1:-}" != inside ]; then
    exec unshare --net --uts --pid --fork --kill-child --mount-proc "$0" inside
fi
hostname localhost
ip link set lo up
# With 127.0.0.1 alone, Slurm's address look-ups conclude that there is no IPv4.
ip address add 127.0.0.2/8 dev lo

cluster=$(mktemp -d)
chmod 755 "$cluster"
trap 'status=$?; [ $status = 0 ] && rm -rf "$cluster" || echo "Failed. See $cluster" >&2' EXIT
# Snakemake's plugin clears SLURM_CONF. This mount is seen by our own processes alone.
mount --bind "$cluster" /etc/slurm
cat >"$cluster/slurm.conf" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
SlurmctldLogFile=$cluster/slurmctld.log
SlurmdLogFile=$cluster/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc=$cluster/jobs.txt
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
MinJobAge=43200
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=localhost Default=YES MaxTime=INFINITE State=UP
END
mungekey --create --keyfile "$cluster/munge.key"
munged --key-file "$cluster/munge.key" --socket "$cluster/munge.socket" \
    --pid-file "$cluster/munged.pid" --log-file "$cluster/munged.log" --seed-file "$cluster/seed"
slurmctld
slurmd
timeout 60 sh -c 'until sinfo --noheader --states idle | grep -q idle; do sleep 1; done'

mkdir "$cluster/on Slurm é" "$cluster/local"
tee "$cluster/on Slurm é/config.yaml" >"$cluster/local/config.yaml" <<'END'
datasets:
  stand:
    simulate:
      plants: 600
      width: 60
      radius: 6
      truth: {intercept: 2, effect: -0.05, decay: 0.4, size_exponent: 0.8, sigma: 0.1}
    response: growth
    family: normal
    kernel: [exponential, gaussian]
    radius: [4, 6]
END
summary=results/stand/summary.csv
# This cluster keeps no accounts, and its jobs take seconds.
(cd "$cluster/on Slurm é" && python -m neighborwood $summary --profile slurm --slurm-no-account \
    --slurm-status-command squeue --slurm-init-seconds-before-status-checks 3 \
    --seconds-between-status-checks 3)
(cd "$cluster/local" && python -m neighborwood $summary --cores 1 --quiet all)

cmp "$cluster/on Slurm é/$summary" "$cluster/local/$summary"
jobs=$(grep -c JobState=COMPLETED "$cluster/jobs.txt")
[ "$jobs" -ge 4 ]
echo "$jobs jobs ran through Slurm, and the summary equals the local one byte for byte."
