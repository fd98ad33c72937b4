#include "commands/site_rules.hpp"

#include "knowledge/causes.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/streams.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/path.hpp"

namespace doctor::commands {
namespace {

constexpr std::size_t most_rule_files = 1000;
constexpr std::size_t most_rule_bytes = 4U << 20;

std::string bytes_of_cause_file(const std::string& file) {
  constexpr std::size_t largest_file = 1U << 20;
  // Reading a named pipe would wait for ever.
  const auto info = os::real_files().info(file);
  if (info && info->type != os::FileType::regular) {
    throw os::cannot_read(file, "it is not a regular file");
  }
  return os::read_whole(file, largest_file);
}

void load_rules_folder(const std::string& folder, std::string_view named_by) {
  const auto refusal = [&](std::string_view why) {
    return InputError(formatted("can't read the rules in {} ({}): {}", folder, named_by, why));
  };
  const os::Files& files = os::real_files();
  const auto info = files.info(folder);
  if (info.is(Reason::absent)) throw refusal("there is no such folder");
  if (!info) throw refusal(info.why().detail);
  if (info->type != os::FileType::folder) throw refusal("it is not a folder");

  const std::string causes = path::join(folder, "causes");
  const auto entries = files.list(causes);
  if (entries.is(Reason::absent)) {
    throw refusal("it has no causes/ folder; name the folder that holds causes/ID.toml");
  }
  if (!entries) throw refusal("causes/: " + entries.why().detail);
  Strings rule_files;
  for (const os::FolderEntry& entry : *entries) {
    // Editors keep their locks and copies in hidden files.
    if (entry.name.starts_with('.')) continue;
    const std::string name = lowercase(entry.name);
    if (entry.name.ends_with(".toml")) {
      rule_files.push_back(path::join(causes, entry.name));
    } else if (name.ends_with(".toml") || name.ends_with(".toml.txt")) {
      throw refusal(formatted("the name of causes/{} must end in .toml", entry.name));
    }
  }
  if (rule_files.size() > most_rule_files) {
    throw refusal(formatted("it has more than the limit of {} files", most_rule_files));
  }
  std::size_t total_bytes = 0;
  for (const std::string& file : rule_files) {
    const std::string bytes = bytes_of_cause_file(file);
    total_bytes += bytes.size();
    if (total_bytes > most_rule_bytes) {
      throw refusal("together they are larger than the limit of " + byte_size(most_rule_bytes));
    }
    knowledge::add_site_cause(file, decoded_text(bytes));
  }
}

}  // namespace

void load_site_rules(const std::string& option) {
  if (!option.empty()) return load_rules_folder(option, "--rules");
  const std::string variable = os::Environment::of_this_process().value("CUDA_DOCTOR_RULES");
  if (!variable.empty()) load_rules_folder(variable, "CUDA_DOCTOR_RULES");
}

}  // namespace doctor::commands
