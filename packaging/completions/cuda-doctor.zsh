#compdef cuda-doctor
# Written by ./dev docs from the code; edit that, not this.
# _cuda_doctor_candidates CURRENT PREVIOUS EARLIER...
_cuda_doctor_candidates() {
  local checks="gpu gpu.present driver driver.library driver.init driver.toolkit-match device device.attributes compiler compiler.supported compiler.bitness toolkit toolkit.nvcc-on-path kernel kernel.compile-nvrtc kernel.compile-nvcc kernel.run-ptx kernel.run-nvrtc kernel.run-nvcc module module.loaded module.version-match module.device-nodes module.fabric-manager module.pending-upgrade module.next-kernel driver.packages container container.gpu-access container.shared-memory container.driver-files container.toolkit container.runtime container.cdi container.cgroups video video.libraries video.codecs device.available device.driver-model health health.faults environment environment.visible-devices environment.limits environment.ptx-jit environment.search-paths environment.temp-dir environment.cuda-home toolkit.complete toolkit.consistent toolkit.architectures toolkit.msbuild compiler.libc compiler.cmake libraries libraries.link-driver python python.interpreter python.packages python.bindings python.libraries python.gpu-support python.toolkit python.import health.gpu-count health.recovery health.memory health.xids health.pcie health.nvlink health.fabric health.throttling health.modes health.processes health.uniformity network network.ports network.gpudirect network.acs network.locked-memory stress stress.coverage stress.memory-bandwidth stress.host-copy stress.tensor stress.memory stress.compute stress.tensor-formats stress.peer-copy stress.burn stress.pulse network.all-reduce"
  local causes="address-space-limited arch-unsupported-by-toolkit bitness-mismatch build-config-wrong build-out-of-memory compile-failed container-lost-gpu container-no-gpu container-toolkit-broken context-misuse cuda-home-invalid cxx-abi-mismatch device-busy device-permission-denied devices-hidden driver-crash driver-error-unknown driver-hang driver-in-image driver-kernel-mismatch driver-library-missing driver-link-library-missing driver-not-installed driver-packages-conflict driver-stub-loaded driver-symbol-missing driver-too-old extension-built-without-cuda fabric-manager-down forward-compat-unsupported framework-cpu-build framework-packages-conflict framework-toolkit-mismatch gpu-degraded gpu-feature-unsupported gpu-hardware-fault gpu-not-used host-compiler-missing host-compiler-unsupported host-libc-unsupported init-before-fork invalid-copy-argument kernel-module-not-loaded kernel-module-rejected kernel-name-mangled library-not-found library-version-conflict locked-memory-limited nccl-network-failed network-degraded no-gpu no-kernel-image nouveau-loaded nvcc-not-found package-error-unknown package-files-damaged package-lacks-cuda-version ptx-jit-unavailable ptx-too-new python-binding-mismatch python-module-missing scheduler-gpu-config setting-invalid shared-memory-too-small source-toolkit-mismatch stale-cache temp-dir-unusable toolkit-incomplete toolkit-mixed uvm-unavailable wsl-gpu-unavailable"
  local command=check word
  for word in "${@:3}"; do
    case $command:$word in
      check:check) command='check' ;;
      check:env) command='env' ;;
      check:run) command='run' ;;
      check:advise) command='advise' ;;
      check:explain) command='explain' ;;
      check:inspect) command='inspect' ;;
      check:show) command='show' ;;
      check:diff) command='diff' ;;
      check:validate) command='validate' ;;
      check:fleet) command='fleet' ;;
      fleet:run) command='fleet-run' ;;
      fleet:summarize) command='fleet-summarize' ;;
      check:list) command='list' ;;
    esac
  done
  case $command:$2 in
    check:--need) candidates="run build python containers video" && return ;;
    check:--only) candidates="$checks" && return ;;
    check:--skip) candidates="$checks" && return ;;
    check:--cuda-home) candidates="" && return ;;
    check:--ccbin) candidates="" && return ;;
    check:--python) candidates="" && return ;;
    check:--keep) candidates="" && return ;;
    check:--timeout) candidates="" && return ;;
    check:--format) candidates="text json markdown" && return ;;
    check:-o | check:--output) candidates="" && return ;;
    check:--color) candidates="auto always never" && return ;;
    check:--rules) candidates="" && return ;;
    env:--shell) candidates="bash zsh fish csh powershell cmd" && return ;;
    env:--need) candidates="run build python containers video" && return ;;
    env:--only) candidates="$checks" && return ;;
    env:--skip) candidates="$checks" && return ;;
    env:--cuda-home) candidates="" && return ;;
    env:--ccbin) candidates="" && return ;;
    env:--python) candidates="" && return ;;
    env:--keep) candidates="" && return ;;
    env:--timeout) candidates="" && return ;;
    env:--color) candidates="auto always never" && return ;;
    env:--rules) candidates="" && return ;;
    run:--need) candidates="run build python containers video" && return ;;
    run:--only) candidates="$checks" && return ;;
    run:--skip) candidates="$checks" && return ;;
    run:--cuda-home) candidates="" && return ;;
    run:--ccbin) candidates="" && return ;;
    run:--python) candidates="" && return ;;
    run:--keep) candidates="" && return ;;
    run:--timeout) candidates="" && return ;;
    run:--format) candidates="text json markdown" && return ;;
    run:-o | run:--output) candidates="" && return ;;
    run:--color) candidates="auto always never" && return ;;
    run:--rules) candidates="" && return ;;
    advise:--driver) candidates="" && return ;;
    advise:--arch) candidates="" && return ;;
    advise:--python-version) candidates="" && return ;;
    advise:--python) candidates="" && return ;;
    advise:--format) candidates="text json markdown" && return ;;
    advise:-o | advise:--output) candidates="" && return ;;
    advise:--timeout) candidates="" && return ;;
    advise:--color) candidates="auto always never" && return ;;
    advise:--rules) candidates="" && return ;;
    explain:--need) candidates="run build python containers video" && return ;;
    explain:--only) candidates="$checks" && return ;;
    explain:--skip) candidates="$checks" && return ;;
    explain:--cuda-home) candidates="" && return ;;
    explain:--ccbin) candidates="" && return ;;
    explain:--python) candidates="" && return ;;
    explain:--keep) candidates="" && return ;;
    explain:--timeout) candidates="" && return ;;
    explain:--cause) candidates="$causes" && return ;;
    explain:--format) candidates="text json markdown" && return ;;
    explain:-o | explain:--output) candidates="" && return ;;
    explain:--color) candidates="auto always never" && return ;;
    explain:--rules) candidates="" && return ;;
    inspect:--arch) candidates="" && return ;;
    inspect:--timeout) candidates="" && return ;;
    inspect:--format) candidates="text json markdown" && return ;;
    inspect:-o | inspect:--output) candidates="" && return ;;
    inspect:--color) candidates="auto always never" && return ;;
    inspect:--rules) candidates="" && return ;;
    show:--format) candidates="text json markdown" && return ;;
    show:-o | show:--output) candidates="" && return ;;
    show:--timeout) candidates="" && return ;;
    show:--color) candidates="auto always never" && return ;;
    show:--rules) candidates="" && return ;;
    diff:--format) candidates="text json markdown" && return ;;
    diff:-o | diff:--output) candidates="" && return ;;
    diff:--timeout) candidates="" && return ;;
    diff:--color) candidates="auto always never" && return ;;
    validate:--level) candidates="passive quick standard burn" && return ;;
    validate:--duration) candidates="" && return ;;
    validate:--expect-gpus) candidates="" && return ;;
    validate:--gpus) candidates="" && return ;;
    validate:--config) candidates="" && return ;;
    validate:--baseline) candidates="" && return ;;
    validate:--nccl) candidates="" && return ;;
    validate:--only) candidates="$checks" && return ;;
    validate:--skip) candidates="$checks" && return ;;
    validate:--timeout) candidates="" && return ;;
    validate:--format) candidates="text json markdown nagios npd prometheus junit" && return ;;
    validate:-o | validate:--output) candidates="" && return ;;
    validate:--color) candidates="auto always never" && return ;;
    validate:--rules) candidates="" && return ;;
    fleet-run:--via) candidates="slurm clush local" && return ;;
    fleet-run:-w | fleet-run:--nodes) candidates="" && return ;;
    fleet-run:-p | fleet-run:--partition) candidates="" && return ;;
    fleet-run:--reservation) candidates="" && return ;;
    fleet-run:--level) candidates="passive quick standard burn" && return ;;
    fleet-run:--duration) candidates="" && return ;;
    fleet-run:--nccl) candidates="" && return ;;
    fleet-run:--remote) candidates="" && return ;;
    fleet-run:--reports) candidates="" && return ;;
    fleet-run:--fanout) candidates="" && return ;;
    fleet-run:--engine-option) candidates="" && return ;;
    fleet-run:--timeout) candidates="" && return ;;
    fleet-run:--format) candidates="text json markdown html csv" && return ;;
    fleet-run:-o | fleet-run:--output) candidates="" && return ;;
    fleet-run:--color) candidates="auto always never" && return ;;
    fleet-run:--rules) candidates="" && return ;;
    fleet-summarize:-w | fleet-summarize:--nodes | fleet-summarize:--expect) candidates="" && return ;;
    fleet-summarize:--format) candidates="text json markdown html csv" && return ;;
    fleet-summarize:-o | fleet-summarize:--output) candidates="" && return ;;
    fleet-summarize:--timeout) candidates="" && return ;;
    fleet-summarize:--color) candidates="auto always never" && return ;;
    fleet-summarize:--rules) candidates="" && return ;;
    list:--format) candidates="text json markdown" && return ;;
    list:-o | list:--output) candidates="" && return ;;
    list:--timeout) candidates="" && return ;;
    list:--color) candidates="auto always never" && return ;;
    list:--rules) candidates="" && return ;;
  esac
  case $command:$1 in
    check:-*) candidates="--help --need --quick --only --skip --cuda-home --ccbin --python --import --keep --timeout --strict --format --json -o --output --no-redact -v --verbose -q --quiet --color --rules" ;;
    check:*) candidates="check env run advise explain inspect show diff validate fleet list" ;;
    env:-*) candidates="--help --shell --need --quick --only --skip --cuda-home --ccbin --python --import --keep --timeout -v --verbose -q --quiet --color --rules" ;;
    env:*) candidates="" ;;
    run:-*) candidates="--help --retry --need --quick --only --skip --cuda-home --ccbin --python --import --keep --timeout --format --json -o --output --no-redact -v --verbose -q --quiet --color --rules" ;;
    run:*) candidates="" ;;
    advise:-*) candidates="--help --driver --arch --python-version --python --format --json -o --output --no-redact --timeout -v --verbose -q --quiet --color --rules" ;;
    advise:*) candidates="" ;;
    explain:-*) candidates="--help --offline --need --quick --only --skip --cuda-home --ccbin --python --import --keep --timeout --cause --format --json -o --output --no-redact -v --verbose -q --quiet --color --rules" ;;
    explain:*) candidates="" ;;
    inspect:-*) candidates="--help --arch --timeout --strict --format --json -o --output --no-redact -v --verbose -q --quiet --color --rules" ;;
    inspect:*) candidates="" ;;
    show:-*) candidates="--help --rejudge --format --json -o --output --no-redact --timeout -v --verbose -q --quiet --color --rules" ;;
    show:*) candidates="" ;;
    diff:-*) candidates="--help --format --json -o --output --no-redact --timeout -v --verbose -q --quiet --color" ;;
    diff:*) candidates="" ;;
    validate:-*) candidates="--help --level --duration --expect-gpus --gpus --config --baseline --nccl --only --skip --timeout --strict --redact --format --json -o --output --no-redact -v --verbose -q --quiet --color --rules" ;;
    validate:*) candidates="" ;;
    fleet:-*) candidates="--help" ;;
    fleet:*) candidates="run summarize" ;;
    fleet-run:-*) candidates="--help --via -w --nodes -p --partition --reservation --drained --level --duration --network --nccl --broadcast --remote --reports --resume --fanout --engine-option --timeout --strict --redact --format --json -o --output --no-redact -v --verbose -q --quiet --color --rules" ;;
    fleet-run:*) candidates="" ;;
    fleet-summarize:-*) candidates="--help -w --nodes --expect --strict --redact --format --json -o --output --no-redact --timeout -v --verbose -q --quiet --color --rules" ;;
    fleet-summarize:*) candidates="" ;;
    list:-*) candidates="--help --format --json -o --output --no-redact --timeout -v --verbose -q --quiet --color --rules" ;;
    list:*) candidates="checks causes" ;;
  esac
}

local candidates
_cuda_doctor_candidates "$PREFIX" "${words[CURRENT - 1]}" "${(@)words[2,CURRENT - 1]}"
if [[ -n $candidates ]]; then
  compset -P '*,'
  compadd -- ${=candidates}
else
  _files
fi
