#include "logs/signatures/signature.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace doctor::logs::signatures {
namespace {

struct ContextHint {
  Cause cause;
  std::string_view nearby;
  std::string_view unless_nearby;
};

// Where a line fits several causes, such words around it put one first. A later row outranks an
// earlier one.
constexpr ContextHint context_hints[] = {
    {Cause::container_no_gpu,
     "docker run|podman run|singularity exec|apptainer exec|singularity run|apptainer run",
     "--gpus|--nv |runtime=nvidia|nvidia.com/gpu"},
    {Cause::no_gpu, "login node|login0|login1|login2|login3|login4|headnode|macbook"},
    {Cause::devices_hidden, "CUDA_VISIBLE_DEVICES| srun | sbatch | salloc "},
    {Cause::init_before_fork,
     " fork |forked|ForkPoolWorker|ForkProcess|DataLoader worker|multiprocessing"},
    {Cause::address_space_limited, "ulimit -v|AddressSanitizer|fsanitize=address"},
};

void apply_context_hints(const LogLine& log, std::vector<Cause>& causes) {
  if (causes.size() < 2) return;
  for (const ContextHint& hint : context_hints) {
    const auto place = std::ranges::find(causes, hint.cause);
    if (place != causes.end() && log.surroundings.has(hint.nearby) &&
        !log.surroundings.has(hint.unless_nearby))
      std::rotate(causes.begin(), place, place + 1);
  }
}

std::optional<Match> apply_signature(const Signature& signature, const LogLine& log) {
  if (!log.line.has_each(signature.with) || log.line.has(signature.unless)) return std::nullopt;
  const auto place = log.line.find(signature.says);
  if (!place) return std::nullopt;
  if (!log.surroundings.has_each(signature.nearby) || log.surroundings.has(signature.unless_nearby))
    return std::nullopt;
  Match match{.severity = signature.severity, .place = place->begin};
  match.means(signature.weight, signature.causes, std::string(signature.summary));
  if (signature.read != nullptr && !signature.read(log, match)) return std::nullopt;
  if (match.fixes.empty() && !signature.fix.empty())
    match.fix(std::string(signature.fix), split(signature.command, '\n'));
  return match;
}

}  // namespace

Match& Match::means(Weight how_much, const Causes& which, std::string what) {
  weight = how_much;
  causes = which.list();
  summary = std::move(what);
  return *this;
}

Match& Match::about(SubjectKind kind, std::string_view id) {
  if (!id.empty()) subjects.push_back({kind, std::string(id)});
  return *this;
}

Match& Match::fix(std::string description, Strings commands) {
  const bool needs_root = !commands.empty() && commands.front().starts_with("sudo ");
  fixes.push_back({std::move(description), std::move(commands)});
  fixes.back().needs_root = needs_root;
  return *this;
}

std::vector<const Signature*> all_signatures() {
  std::vector<const Signature*> all;
  for (const auto area :
       {health_signatures(), kernel_module_signatures(), container_signatures(),
        driver_signatures(), compiler_signatures(), toolkit_signatures(), build_signatures(),
        python_signatures(), symbol_signatures(), library_signatures(), error_code_signatures(),
        library_code_signatures(), harmless_signatures()}) {
    for (const Signature& signature : area) all.push_back(&signature);
  }
  return all;
}

std::optional<Match> read_line(const LogLine& log, std::span<const Signature* const> signatures) {
  std::optional<Match> best;
  for (const Signature* signature : signatures) {
    auto match = apply_signature(*signature, log);
    if (match && (!best || match->weight > best->weight)) best = std::move(match);
  }
  if (!best || best->causes.empty()) return best;
  const Cause likeliest = best->causes.front();
  apply_context_hints(log, best->causes);
  if (best->causes.front() != likeliest) best->fixes.clear();
  return best;
}

}  // namespace doctor::logs::signatures
