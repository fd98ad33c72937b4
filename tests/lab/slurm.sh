#!/usr/bin/env bash
# Starts a real Slurm of four nodes on loopback, and drives the doctor through it. Run it inside new
# network and PID namespaces, whose end stops every daemon.
# n1 is sound, n2 has ECC errors, n3 has a slow GPU, and n4 never starts.
# Usage: slurm.sh DOCTOR FAKE_DRIVER_FOLDER SCRATCH. The results are left in SCRATCH.
set -euo pipefail
doctor=$1
dir=$3
packaging=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../packaging/cluster" && pwd)
export PATH=/usr/sbin:/usr/bin:/sbin:/bin SLURM_CONF=$dir/slurm.conf
cd "$dir"
ip link set lo up
# Without a second address, Slurm can't resolve the first.
ip addr add 127.0.0.2/8 dev lo

mkdir -p munge state spool/n{1,2,3} gpus
head -c 64 /dev/urandom >munge/key
chmod 600 munge/key
# Slurm counts a GPU only where it has a device file.
echo "NodeName=n[1-4] Name=gpu File=/dev/null,/dev/zero" >gres.conf
cat >slurm.conf <<CONF
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$dir/munge/sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
GresTypes=gpu
TaskProlog=$dir/task-prolog
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool/%n
SlurmctldPidFile=$dir/ctld.pid
SlurmdPidFile=$dir/%n.pid
SlurmctldLogFile=$dir/ctld.log
SlurmdLogFile=$dir/%n.log
NodeName=n[1-4] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17004] CPUs=1 Gres=gpu:2
PartitionName=gpu Nodes=n[1-4] Default=YES State=UP
CONF
cat >task-prolog <<'PROLOG'
#!/bin/sh
case $SLURMD_NODENAME in
  n2) echo "export FAKE_ECC=1" ;;
  n3) echo "export FAKE_SLOW=0" ;;
esac
echo "$SLURM_GPUS_ON_NODE" >"${SLURM_CONF%/*}/gpus/$SLURMD_NODENAME"
PROLOG
chmod +x task-prolog

await() {
  for _ in {1..150}; do
    if eval "$1" >/dev/null 2>&1; then return; fi
    sleep 0.2
  done
  echo "gave up waiting for: $1" >&2
  tail -n 5 ./*.log >&2
  exit 1
}

munged -F -f --key-file=munge/key --socket="$dir/munge/sock" --pid-file=munge/pid \
  --seed-file=munge/seed 2>munge.log &
await '[[ -S munge/sock ]]'
slurmctld -D -c 2>/dev/null &
await 'scontrol ping'
for node in n1 n2 n3; do slurmd -D -N "$node" 2>/dev/null & done
idle_nodes() { [[ $(sinfo -N -h -o %T | grep -cx idle) -eq $1 ]]; }
await 'idle_nodes 3'

export LD_LIBRARY_PATH=$2 FAKE_DEVICES=2
"$doctor" fleet run --via slurm --partition gpu --broadcast --reports all --json >all.json || true
find /tmp -maxdepth 1 -name 'cuda-doctor-*-n[1-4]' >broadcast-left

await 'idle_nodes 3'
set -m
"$doctor" fleet run --via slurm --nodes n1 --duration 10m --reports cancelled --json \
  >cancelled.json &
await 'squeue -h -t running | grep -q .'
"$doctor" fleet run --via slurm --nodes n1 --reports busy --json >busy.json || true
kill -INT $!
wait $! || true
await '! squeue -h | grep -q .'

export CUDA_DOCTOR=$doctor
SLURMD_NODENAME=n1 FAKE_BUSY=0 "$packaging/slurm/epilog.sh"
SLURMD_NODENAME=n2 FAKE_ECC=1 "$packaging/slurm/health-check.sh"
SLURMD_NODENAME=n3 "$packaging/slurm/prolog.sh"
sinfo -N -h -t drain -o '%N %E' >drained
