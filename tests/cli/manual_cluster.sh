# shellcheck shell=bash
# The cluster of the manual's examples: a fake Slurm, and four nodes with two fake GPUs each.
# One GPU of gpu03 has memory errors. The folder "reports" holds an earlier run.
mkdir -p slurm
cat >slurm/sinfo <<'END'
#!/bin/sh
printf '%s idle gpu:2 gpu |none\n' gpu01 gpu02 gpu03 gpu04
END
cat >slurm/srun <<'END'
#!/bin/sh
while [ "${1#-}" != "$1" ]; do
  case $1 in --nodelist=*) export SLURMD_NODENAME="${1#*=}" ;; esac
  shift
done
if [ "$SLURMD_NODENAME" = gpu03 ]; then export FAKE_ECC=1; fi
FAKE_DEVICES=2 exec "$@"
END
chmod +x slurm/*
PATH=$PWD/slurm:$PATH
if [[ ! -d reports ]]; then
  cuda-doctor fleet run --via slurm --partition gpu --level passive --reports reports >/dev/null
fi
