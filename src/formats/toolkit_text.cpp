#include "formats/toolkit_text.hpp"

#include "util/lists.hpp"

namespace doctor::formats {
namespace {

// The highest major version that passes a test such as "__GNUC__ > 12" or "__clang_major__ >= 15".
std::optional<int> newest_allowed(std::string_view header, std::string_view macro) {
  for (const auto line : lines_of(header)) {
    if (!line.starts_with("#if") || contains_any(line, {"GRCO", "__ICC", "__PGIC"})) continue;
    const std::string_view test = trim(after(line, macro));
    if (!test.starts_with('>')) continue;
    const auto bound = leading_int(trim(test, ">="));
    // Lower bounds guard features, not support.
    if (bound <= 4) continue;
    return test.starts_with(">=") ? *bound - 1 : *bound;
  }
  return std::nullopt;
}

Strings option_values(const Strings& words, std::string_view option) {
  Strings values;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == option && i + 1 < words.size()) {
      add_once(values, words[++i]);
    } else if (words[i].starts_with(option)) {
      add_once(values, words[i].substr(option.size()));
    }
  }
  return values;
}

}  // namespace

std::optional<int> defined_number(std::string_view header, std::string_view macro) {
  for (auto at = header.find(macro); at != std::string_view::npos;
       at = header.find(macro, at + 1)) {
    const std::string_view rest = header.substr(at + macro.size());
    if (trim(header.substr(0, at)).ends_with("define") && !rest.empty() && is_space(rest[0])) {
      return leading_int(rest);
    }
  }
  return std::nullopt;
}

std::optional<Version> release_in(std::string_view version_output) {
  return Version::parse(after(version_output, ", release "));
}

std::vector<int> listed_architectures(std::string_view output) {
  std::vector<int> architectures;
  for (const std::string& word : words_of(output)) {
    if (const auto sm = leading_int(after(word, "compute_"))) add_once(architectures, *sm);
  }
  std::ranges::sort(architectures);
  return architectures;
}

std::vector<std::pair<int, std::string>> declared_attributes(std::string_view cuda_h) {
  std::vector<std::pair<int, std::string>> attributes;
  const std::string_view rest = after(cuda_h, "enum CUdevice_attribute_enum");
  for (const auto line : lines_of(before(rest, "} CUdevice_attribute"))) {
    const std::string_view name = trim(before(line, "="));
    const auto id = leading_int(after(line, "="));
    if (!name.starts_with("CU_DEVICE_ATTRIBUTE_") || !id) continue;
    const auto has_id = [&](const auto& seen) { return seen.first == *id; };
    if (std::ranges::none_of(attributes, has_id)) attributes.emplace_back(*id, name);
  }
  return attributes;
}

CompilerLimits compiler_limits(std::string_view host_config_h) {
  // "#if _MSC_VER < 1920 || _MSC_VER >= 1950"
  const std::string msvc = line_with(host_config_h, {"|| _MSC_VER >"});
  return {newest_allowed(host_config_h, "__GNUC__"),
          newest_allowed(host_config_h, "__clang_major__"), leading_int(after(msvc, "_MSC_VER <")),
          newest_allowed(msvc, "|| _MSC_VER")};
}

std::optional<std::pair<Version, BinaryKind>> cl_banner(std::string_view output) {
  const std::string line = line_with(output, {"C/C++"});
  const auto version = Version::parse(dotted_number_in(line));
  if (!version) return std::nullopt;
  if (contains_any(line, {"x64", "AMD64"})) return {{*version, {64, "x86_64"}}};
  if (contains(line, "ARM64")) return {{*version, {64, "aarch64"}}};
  if (contains(line, "x86")) return {{*version, {32, "x86"}}};
  return {{*version, BinaryKind{}}};
}

std::string ccbin_in(const Strings& words) {
  std::string value;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!is_one_of(before(words[i], "="), {"-ccbin", "--compiler-bindir"})) continue;
    if (contains(words[i], "=")) {
      value = after(words[i], "=");
    } else if (i + 1 < words.size()) {
      value = words[++i];
    }
  }
  return value;
}

DryRun parse_dry_run(std::string_view output) {
  DryRun plan;
  for (auto line : lines_of(output)) {
    if (!line.starts_with("#$ ")) continue;
    line.remove_prefix(3);
    const std::string_view value = after(line, "=");
    if (line.starts_with("PATH=")) plan.program_folders = split(value, ':');
    if (line.starts_with("CICC_PATH=")) plan.cicc_folder = value;
    if (line.starts_with("NVVMIR_LIBRARY_DIR=")) plan.libdevice_folder = value;
    if (line.starts_with("LIBRARIES=")) plan.library_folders = option_values(words_of(value), "-L");
    if (plan.compiler.empty() && contains(line, " -E ")) {
      const Strings words = words_of(line);
      plan.compiler = words.front();
      plan.include_folders = option_values(words, "-I");
    }
  }
  return plan;
}

}  // namespace doctor::formats
