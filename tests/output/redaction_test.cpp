#include "output/redaction.hpp"

#include <random>

#include "knowledge/secret_forms.hpp"
#include "os/files.hpp"
#include "output/render.hpp"
#include "output/report_json.hpp"
#include "support/support.hpp"
#include "util/json.hpp"

namespace doctor::testing {
namespace {

Report report_of_user(const std::string& user, const std::string& host) {
  Report report{.host = host};
  report.record.facts.set(Session{.user = user, .home = "/home/" + user});
  return report;
}

std::string redacted_text(Report report, const std::string& text) {
  report.remarks = {text};
  return output::redacted(report).remarks.value().at(0);
}

// Into every text that can come from a machine. The others hold words of the doctor's own.
void plant_everywhere(Json& json, const std::string& key,
                      const std::function<std::string()>& plant) {
  if (json.is_structured()) {
    for (const auto& item : json.items()) {
      const bool is_map = is_one_of(key, {"variables", "environment"});
      if (item.key() == "tool") continue;
      plant_everywhere(item.value(), json.is_array() || is_map ? key : item.key(), plant);
    }
  } else if (json.is_string() && (key != "path" || contains(json.get<std::string>(), '/')) &&
             has(words_of("variables environment summary evidence description commands output "
                          "command path real_path detail log value error line lines libraries "
                          "remarks lasting root nvcc prefix folder loaded_path warnings"),
                 key)) {
    json = json.get<std::string>() + " " + plant();
  }
}

TEST_CASE("names and secrets planted in every text of real reports are in no format") {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must come again.
  const auto made_up = [&](const char* start) {
    return formatted("{}{:08x}", start, random() | 0x10000000U);
  };
  for (const char* name : {"three-at-once", "run-interface-retry", "import-two-faults",
                           "validate-wrong-fp8", "healthy-validate-all-reduce"}) {
    INFO(name);
    const std::string user = made_up("u");
    const std::string host = made_up("node-");
    const std::string other = made_up("x");
    const std::string far = made_up("far");
    const std::string uuid = made_up("GPU-");
    const std::string serial = std::to_string(1320000000000 + random());
    Strings plants{"/data/" + user + "/x",
                   "-I/srv/homes/" + user,
                   "/home/" + other + "/venv",
                   "C:\\Users\\" + other + "\\x",
                   "/scratch/" + other,
                   host + ".example.org:22",
                   formatted("[{}@{} ~]$", other, far),
                   far + ":812:812 [0] NCCL WARN to 192.0.2.7<4711>",
                   uuid + "-1111-2222-3333-444444444444",
                   "Serial Number : " + serial};
    const std::size_t name_plants = plants.size();
    Strings secrets;
    for (const std::string& form : secret_forms()) {
      secrets.push_back(made_up("s") + made_up("") + made_up(""));
      plants.push_back(replace_all(form, "{}", secrets.back()));
    }
    Json fields =
        parse_json(file_text(source_path(formatted("tests/scenarios/hopper/{}.json", name))));
    plant_everywhere(fields, "", [&] {
      return plants[random() % (random() % 2 == 0 ? name_plants : plants.size())];
    });
    Report report = output::report_from_json(json_text(fields));
    Session session = *report.record.facts.find<Session>();
    session.user = user;
    session.home = "/srv/homes/" + user;
    report.record.facts.set(session);
    report.host = host + ".example.org";

    const Report redacted = output::redacted(report);
    const Report unredacted = output::without_secrets(report);
    using enum output::Format;
    std::vector formats{text, json, markdown};
    if (report.gpus) append(formats, {nagios, npd, prometheus, junit});
    for (const output::Format format : formats) {
      const std::string shown = output::render(redacted, format, {.verbose = true});
      const std::string both = shown + output::render(unredacted, format, {.verbose = true});
      for (const std::string& planted :
           Strings{user, host, other, far, uuid, serial, "192.0.2.7"}) {
        CHECK_MESSAGE(!contains(shown, planted), planted);
      }
      for (const std::string& secret : secrets) CHECK_MESSAGE(!contains(both, secret), secret);
    }
  }
}

TEST_CASE("every ordinary path is unchanged, whoever the user and the host are") {
  const Strings folders = words_of(
      "hf_transformers_cache hf_home_2024_backup sk-learn-experiments sk-learn-1.4 "
      "pypi-mirror-2024 "
      "npm_config_cache ASIA_PACIFIC_DATASET nvapi-open-source-sdk ghp_results secret secrets "
      "token "
      "my_token api_key auth password-store cookie bearer login t ml dev lib64 cuda-12.8 x86_64 "
      "python@3.12 tesla kernel gcc-13.2.0-5ltrmpk6wfd4yjcbvqz3nhe7gxsa2uoi 12.4.5.8 GPU-tools");
  std::mt19937 random(11);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must come again.
  const auto any_of = [&](const Strings& list) { return list[random() % list.size()]; };
  const Strings names = words_of("ml dev lib64 tesla kernel opt usr a x86_64");
  for (int round = 0; round < 200; ++round) {
    Strings paths{"/dev/nvidia0"};
    for (int i = 0; i < 4; ++i) {
      std::string path = any_of({"/opt", "/usr/local", "/srv", "/opt/conda/envs"});
      for (auto depth = random() % 3 + 1; depth > 0; --depth) path += "/" + any_of(folders);
      paths.push_back(path);
    }
    const std::string list = join(paths, ":");
    const std::string line = "can't open " + join(paths, ": nor ") + ".";
    const Fix fix{line, {set_variable_command(Shell::bash, "PATH", list)}, {{"PATH", list}}};
    Report report = report_of_user(any_of(names), any_of(names));
    report.findings = {Finding("no-gpu", line).about(SubjectKind::file, paths[1]).fix(fix)};
    CHECK(encode(output::redacted(report).findings) == encode(report.findings));
  }
}

TEST_CASE("the paths on this machine are unchanged") {
  const Strings paths = os::real_files().matching(source_path(""), "*/*/*");
  REQUIRE(paths.size() > 100);
  std::string text;
  for (const std::string& path : paths) text += "/opt/" + path.substr(source_path("").size()) + " ";
  CHECK(redacted_text(report_of_user("dev", "ml"), text) == text);
}

TEST_CASE("an everyday word is hidden where it means the user or the host") {
  for (const auto& [text, expected] : std::map<std::string, std::string>{
           {"/dev/nvidia0 in /opt/ml/lib is a dev build", ""},
           {"/home/dev/a /scratch/dev/b /home/dev2/c", "~/a /scratch/username/b /home/someone-1/c"},
           {"dev@ml:~$ ls", "username@host:~$ ls"},
           {"user dev is not in that group", "user username is not in that group"},
           {"Dec 25 10:00:01 ml python[812]: x", "Dec 25 10:00:01 host python[812]: x"},
           {"ml:812:812 [0] NCCL WARN", "host:812:812 [0] NCCL WARN"},
           {"srun: error: ml: task 0: Killed", "srun: error: host: task 0: Killed"}}) {
    CHECK(redacted_text(report_of_user("dev", "ml"), text) == or_else(expected, text));
  }
}

TEST_CASE("other people and hosts are learnt from the lines that name them") {
  for (const char* line : {"Dec 25 10:00:01 quoll python[812]: x",
                           "2026-12-25T10:00:01+0000 quoll.example.org kernel: x",
                           "quoll:812:812 [0] NCCL WARN",
                           "srun: error: quoll: task 0: Killed",
                           "slurmstepd: error: *** JOB 7 ON quoll CANCELLED",
                           "[quoll:04711] failed",
                           "  host      : quoll",
                           "Linux quoll 5.15.0-91-generic",
                           "(base) quoll@box7:~/x$ python",
                           "[a1@quoll src]$ make",
                           "quoll@box7 src % make",
                           "uid=1000(quoll) gid=1000",
                           "mail quoll@example.org",
                           R"(C:\Users\Ann quoll\AppData)",
                           "/mnt/c/Users/quoll/x",
                           "/lustre/home/users/quoll/x",
                           "/home/ad.example.com/quoll/x",
                           "/global/homes/q/quoll/x",
                           "/home1/01234/quoll/x",
                           "/afs/example.org/user/q/quoll",
                           "/mnt/c/Users/Ann Squoll/x",
                           "/tmp/torchinductor_quoll/a",
                           "tcp://quoll.example.org:29500",
                           "lost host: quoll17 (rank 3)",
                           R"({"host":"quoll7","user":"quoll"})",
                           "[quoll7:0]:Error",
                           "quoll7 kernel: NVRM: Xid",
                           "fatal: [quoll7]: FAILED!",

                           "no route to quoll18.lab.example.com"}) {
    CHECK_LACKS(redacted_text(report_of_user("root", ""), line), "quoll");
  }
  CHECK(redacted_text({}, "n1x:1:1 [0] NCCL WARN n2x<4711> n1x") ==
        "host-1:1:1 [0] NCCL WARN host-2<4711> host-1");
  for (const char* line :
       {"host: x86_64-unknown-linux-gnu", "--host=aarch64-linux-gnu", "[rank0]: a", "[cuda:0]: a",
        "python3: not found", "libcudart.so.12: cannot open", "sm90 kernel: none", "cc1plus: error",
        "collect2: error: ld returned 1", "https://download.pytorch.org/whl/cu126",
        "s3.amazonaws.com", "docker://ubuntu:22.04"}) {
    CHECK(redacted_text({}, line) == line);
  }
}

TEST_CASE("a name of one's own goes where a word only starts with it") {
  const Report report = report_of_user("zelda.quoll", "gpunode17");
  CHECK(redacted_text(report, "/opt/zelda.quoll2024/lib Zelda.QuollEnv gpunode17ib gpunode171") ==
        "/opt/someone-1/lib someone-2 host-1 gpunode171");
}

TEST_CASE("a fix that needs a hidden name says that it can't run") {
  Report report = report_of_user("zelda", "box7");
  const auto redacted_fix = [&](const Fix& fix) {
    report.findings = {Finding("no-gpu", "").fix(fix)};
    return output::redacted(report).findings.at(0).fixes.at(0);
  };
  for (const char* command : {"nvidia-smi -r -i GPU-1a2b3c4d-1111-2222-3333-444444444444",
                              "/home/quoll/bin/python -m pip check"}) {
    const Fix fix = redacted_fix({.description = "Do it.", .commands = {command}});
    CHECK_CONTAINS(fix.description, "can't run as shown");
    CHECK_LACKS(fix.commands.at(0), "HOME");
  }
  for (const std::string value : {"/home/quoll/lib", "-DTOKEN=abc"}) {
    const Fix fix = redacted_fix({.commands = {set_variable_command(Shell::bash, "V", value)},
                                  .environment = {{"V", value}},
                                  .verified = true});
    CHECK(fix.commands.empty());
    CHECK_CONTAINS(fix.description, "can't");
    CHECK(fix.redacted == true);
    CHECK(!fix.verified);
  }
  CHECK(redacted_fix({.commands = {"usermod -aG video zelda"}}).commands ==
        Strings{"usermod -aG video \"$USER\""});
  report.findings.clear();
  report.recommendations = {{.commands = {"'/home/zelda/a b/pip' install torch"}}};
  CHECK(output::redacted(report).recommendations.value().at(0).commands ==
        Strings{"\"$HOME\"'/a b/pip' install torch"});
}

}  // namespace
}  // namespace doctor::testing
