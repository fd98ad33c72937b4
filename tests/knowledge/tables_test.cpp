#include "knowledge/all_reduce.hpp"
#include "knowledge/attributes.hpp"
#include "knowledge/builds.hpp"
#include "knowledge/causes.hpp"
#include "knowledge/command_words.hpp"
#include "knowledge/credentials.hpp"
#include "knowledge/data_files.hpp"
#include "knowledge/error_codes.hpp"
#include "knowledge/frameworks.hpp"
#include "knowledge/gpu_models.hpp"
#include "knowledge/gpu_use.hpp"
#include "knowledge/not_logs.hpp"
#include "knowledge/private_names.hpp"
#include "knowledge/recovery.hpp"
#include "knowledge/releases.hpp"
#include "knowledge/systems.hpp"
#include "knowledge/table.hpp"
#include "knowledge/toolkit_names.hpp"
#include "knowledge/variables.hpp"
#include "knowledge/xids.hpp"
#include "support/support.hpp"
#include "util/toml.hpp"

namespace doctor::testing {
namespace {

struct TableRule {
  Strings sorted_by;  ///< No two rows have the same values in these columns.
  Strings required;   ///< The other columns that every row has.
  /// Asks the doctor for a row, which makes it read the table into its own type.
  bool (*answers)();
};

bool names_only_known_causes() {
  Strings named;
  for (const knowledge::VariableCauses& row : knowledge::variable_causes()) {
    append(named, row.causes);
    if (!row.always.empty()) named.push_back(row.always);
  }
  const Strings known = knowledge::cause_ids();
  return std::ranges::all_of(named, [&](const std::string& cause) { return has(known, cause); });
}

bool nccl_messages_name_known_causes() {
  const Strings known = knowledge::cause_ids();
  return std::ranges::all_of(knowledge::rows_of<knowledge::NcclMessage>("nccl-messages"),
                             [&](const knowledge::NcclMessage& row) {
                               return row.cause.empty() ||
                                      (has(known, row.cause) && !row.advice.empty());
                             });
}

const std::map<std::string, TableRule> table_rules{
    {"nccl-messages", {{}, {"phrases", "meaning"}, nccl_messages_name_known_causes}},
    {"architectures",
     {{"sm"},
      {"family", "first_toolkit"},
      [] { return knowledge::architecture(90)->family == "Hopper"; }}},
    {"attribute-names",
     {{"id"},
      {"name"},
      [] { return knowledge::attribute_name(10) == "CU_DEVICE_ATTRIBUTE_WARP_SIZE (10)"; }}},
    {"attribute-releases",
     {{"first"},
      {"last", "since"},
      [] {
        return knowledge::attribute_known_since(120) == Version{11, 8};
      }}},
    {"driver-branches",
     {{"branch"},
      {"cuda"},
      [] {
        return knowledge::driver_branch_of_cuda({12, 8}) == 570;
      }}},
    {"error-codes",
     {{"code"},
      {},
      [] { return knowledge::describe_cuda_error(100) == "100 (CUDA_ERROR_NO_DEVICE)"; }}},
    {"gpu-models",
     {{"pci_id"}, {"name"}, [] { return knowledge::gpu_model(0x2330)->nvlinks == 18; }}},
    {"msvc-ranges",
     {{"since"},
      {"oldest", "newest"},
      [] {
        return knowledge::msvc_range({12, 6}).newest == 1949;
      }}},
    {"not-logs",
     {{},
      {"kind", "endings"},
      [] { return knowledge::other_kind_of_file("a.cu") == "source code"; }}},
    {"nvidia-libraries",
     {{"start"},
      {},
      [] { return knowledge::nvidia_library("libcusparseLt.so.0")->wheel == "cusparselt"; }}},
    {"desktop-programs",
     {{"start"},
      {},
      [] {
        return !knowledge::signs_of_use({.processes = {{1, "Xorg"}}}, false).any();
      }}},
    {"driver-packages",
     {{},
      {"name"},
      [] {
        return knowledge::driver_package({"libcuda1", "550.163.01-2"}) != nullptr;
      }}},
    {"package-tools",
     {{"name"},
      {"install", "reinstall", "download", "download_again", "upgrade", "remove", "show"},
      [] { return knowledge::package_tools().front().name == "apt"; }}},
    {"pci-ranges",
     {{"first"},
      {"last", "sm"},
      [] { return knowledge::architecture_of_pci_id(0x2330)->sm == 90; }}},
    {"command-words",
     {{},
      {"kind", "words"},
      [] { return knowledge::is_own_bug("KeyError") && knowledge::has_gpu_word("no GPU"); }}},
    {"credentials",
     {{}, {"kind", "words"}, [] { return !knowledge::credentials_in("token=a1b2c3d4").empty(); }}},
    {"plain-words",
     {{},
      {"kind", "words"},
      [] { return knowledge::is_plain_word(knowledge::PlainWord::everyday, "Dev"); }}},
    {"private-names",
     {{},
      {"signs", "regex"},
      [] {
        PrivateText names;
        knowledge::learn_names("/home/zelda", names);
        return names.users.contains("zelda");
      }}},
    {"setting-files", {{}, {"files"}, [] { return !knowledge::setting_files().empty(); }}},
    {"variable-causes", {{}, {"names"}, names_only_known_causes}},
    {"variables",
     {{},
      {"role", "names"},
      [] { return knowledge::has_role("SLURM_JOB_ID", knowledge::VariableRole::scheduler); }}},
    {"toolkit-names",
     {{"cuda", "previous"},
      {},
      [] {
        return knowledge::history_of_name("cudaDeviceProp.clockRate").removed_in == Version{13, 0};
      }}},
    {"toolkits",
     {{"cuda"},
      {"ptx", "oldest_sm", "newest_sm", "newest_gcc", "newest_clang"},
      [] {
        return knowledge::cuda_of_ptx({8, 7}) == Version{12, 8};
      }}},
    {"docker-images",
     {{"cuda"},
      {"tag"},
      [] { return knowledge::docker_images().front().tag.starts_with("11.8"); }}},
    {"fatal-sxids",
     {{"first"},
      {"last"},
      [] {
        return knowledge::parse_sxid_line("SXid (PCI:0:1:0.0): 23005, Link 1").value().is_fatal ==
               true;
      }}},
    {"nvml-faults",
     {{"code"},
      {"action", "what"},
      [] { return knowledge::nvml_fault(16)->action == Action::reset; }}},
    {"recovery-actions",
     {{},
      {"code", "words", "action", "what"},
      [] { return knowledge::recovery_action_named("Drain and Reset")->code == 4; }}},
    {"xids",
     {{"code"},
      {"kind", "action", "name"},
      [] { return knowledge::xid(79)->disables_gpu() && !knowledge::xid(109)->disables_gpu(); }}},
};

std::vector<toml::table> rows_in(std::string_view name) {
  const toml::table file = parse_toml(knowledge::data_file("tables", name)->text());
  std::vector<toml::table> rows;
  for (const toml::node& row : *file["rows"].as_array()) rows.push_back(*row.as_table());
  return rows;
}

int number_in(const toml::table& row, std::string_view column) { return row[column].value_or(0); }

Version version_in(const toml::table& row, std::string_view column) {
  return Version::parse(row[column].value_or(std::string())).value_or(Version{});
}

// Each cell is a number, a version or a name.
auto sort_key(const toml::table& row, const Strings& columns) {
  std::vector<std::tuple<int, Version, std::string>> key;
  for (const std::string& column : columns) {
    REQUIRE_MESSAGE(row.contains(column), column);
    key.emplace_back(number_in(row, column), version_in(row, column), row[column].value_or(""));
  }
  return key;
}

TEST_CASE("each table is read, is sorted, has its columns and says where it comes from") {
  REQUIRE(knowledge::data_files("tables").size() >= table_rules.size());
  const std::string page = file_text(source_path("docs/knowledge.md"));
  for (const knowledge::DataFile& file : knowledge::data_files("tables")) {
    const std::string name(file.name);
    // These are the log reader's, and have a format and tests of their own.
    if (name.starts_with("log-")) continue;
    INFO(name);
    REQUIRE(table_rules.contains(name));
    const TableRule& rule = table_rules.at(name);
    CHECK(rule.answers());
    CHECK_CONTAINS(page, "`" + name + "`");
    const toml::table table = parse_toml(file.text());
    CHECK((table["sources"][0].is_string() ||
           table["unsourced"][0].value_or(std::string()) == "every row"));

    const std::vector<toml::table> rows = rows_in(name);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      INFO("row ", i + 1);
      for (const std::string& column : rule.required) CHECK(rows[i].contains(column));
      if (i == 0 || rule.sorted_by.empty()) continue;
      CHECK((sort_key(rows[i - 1], rule.sorted_by) < sort_key(rows[i], rule.sorted_by)));
    }
  }
}

TEST_CASE("the ranges in a table do not overlap") {
  for (const char* name : {"pci-ranges", "attribute-releases"}) {
    int last = 0;
    for (const toml::table& row : rows_in(name)) {
      INFO(std::string(name), " after ", last);
      CHECK(number_in(row, "first") > last);
      last = number_in(row, "last");
      CHECK(number_in(row, "first") <= last);
    }
  }
}

TEST_CASE("the table of toolkits agrees with those of architectures and drivers") {
  knowledge::ToolkitRelease earlier;
  for (const knowledge::ToolkitRelease& release : knowledge::toolkit_releases()) {
    INFO(release.cuda.str());
    for (const int sm : {release.oldest_sm, release.newest_sm}) {
      REQUIRE(knowledge::architecture(sm) != nullptr);
      CHECK(knowledge::architecture(sm)->compiled_by(release.cuda));
    }
    CHECK(release.driver_branch > earlier.driver_branch);
    CHECK(release.ptx >= earlier.ptx);
    CHECK(release.newest_gcc >= earlier.newest_gcc);
    CHECK(release.newest_clang >= earlier.newest_clang);
    earlier = release;
  }
}

TEST_CASE("a table names only architectures, toolkits and attributes that another one has") {
  for (const toml::table& row : rows_in("pci-ranges")) {
    CHECK(knowledge::architecture(number_in(row, "sm")) != nullptr);
  }
  for (const toml::table& row : rows_in("gpu-models")) {
    CHECK(knowledge::architecture_of_pci_id(number_in(row, "pci_id")) != nullptr);
  }
  for (const knowledge::DockerImage& image : knowledge::docker_images()) {
    CHECK(knowledge::toolkit_release(image.cuda) != nullptr);
    CHECK(image.tag.starts_with(image.cuda.str() + "."));
  }
  for (const toml::table& row : rows_in("msvc-ranges")) {
    CHECK(knowledge::toolkit_release(version_in(row, "since")) != nullptr);
  }
  for (const toml::table& row : rows_in("attribute-releases")) {
    CHECK(knowledge::toolkit_release(version_in(row, "since")) != nullptr);
    CHECK(knowledge::attribute_name(number_in(row, "last")).starts_with("CU_"));
  }
  for (const knowledge::ErrorCode& error : knowledge::cuda_error_codes()) {
    CHECK_MESSAGE(!(error.driver_name + error.runtime_name).empty(), error.code);
  }
}

}  // namespace
}  // namespace doctor::testing
