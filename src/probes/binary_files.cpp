#include "probes/binary_files.hpp"

#include <filesystem>
#include <fstream>
#include <set>

#include "formats/bytes.hpp"
#include "formats/zip.hpp"
#include "knowledge/frameworks.hpp"
#include "os/streams.hpp"
#include "os/system.hpp"
#include "probes/linker.hpp"
#include "probes/probes.hpp"
#include "probes/toolkit/layout.hpp"
#include "probes/windows/dll_search.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"

namespace doctor::probes {
namespace {

constexpr std::size_t recognised_by = 8192;

class Examiner {
 public:
  Examiner(const Context& context, const Platform& platform)
      : context_(context), files_(context.files), platform_(platform), loader_(context, platform) {}

  Examined file(const std::string& path) {
    const auto mapped = files_.map(path);
    try {
      if (!mapped) throw FormatError(mapped.why().detail);
      if (formats::is_zip(mapped->bytes)) return {path, wheel(mapped->bytes)};
      Examined examined{path, read_mapped_binary(*mapped)};
      const bool is_native = !examined.binary.kind.differs_from(platform_.native);
      if (!os::on_windows && examined.binary.loadable && is_native) {
        examined.linkage = resolve_linkage(files_, loader_, plan_for(path));
      }
      if (os::on_windows && mapped->bytes.starts_with("MZ")) {
        examined.linkage = imports_of(files_.real_path(path), examined.binary);
      }
      return examined;
    } catch (const FormatError& error) {
      throw os::cannot_read(path, error.what());
    }
  }

  void folder(const std::string& path, std::vector<Examined>& found) {
    const auto entries = files_.list(path);
    if (!entries) throw os::cannot_read(path, entries.why().detail);
    for (const auto& [name, type] : *entries) {
      const std::string inside = path::join(path, name);
      // Links to folders are not followed, and a file with several names is read once.
      if (type == os::FileType::folder) folder(inside, found);
      const auto info = files_.regular_file(inside);
      if (!info && !info.is(Reason::denied)) continue;
      if (info && !seen_.insert(info->identity).second) continue;
      const auto start = files_.read(inside, recognised_by);
      if (!start) {
        found.push_back({.path = inside, .unread = start.why().detail});
        continue;
      }
      if (!name.ends_with(".whl") && !formats::looks_like_binary(*start)) continue;
      Examined examined = file(inside);
      if (!examined.binary.code.empty() ||
          std::ranges::any_of(examined.binary.needs, knowledge::is_cuda_library)) {
        found.push_back(std::move(examined));
      }
    }
  }

 private:
  Linkage imports_of(const std::string& file, const formats::Binary& binary) const {
    LinkPlan plan{.roots = {file}, .other_folders = usual_dll_folders(context_)};
    if (!lowercase(file).ends_with(".pyd")) return resolve_imports(context_, plan, std::nullopt);
    // A module names its Python by the DLL that it imports: python37.dll, or python3.dll for any.
    Version python{3, 8};
    for (const std::string& need : binary.needs) {
      const std::string digits(before(after(lowercase(need), "python"), ".dll"));
      if (lowercase(need).starts_with("python") && digits.size() > 1 && all_digits(digits)) {
        python = {digits[0] - '0', leading_int(digits.substr(1)).value_or(0)};
      }
    }
    std::string package = path::parent(file);
    for (std::string folder = package; folder != path::parent(folder);
         folder = path::parent(folder)) {
      if (path::name(path::parent(folder)) == "site-packages") package = folder;
    }
    plan.fallback_folders = folders_added_by(context_, path::parent(package), path::name(package));
    plan.executable = path::tidy(path::join(package, "../../../python.exe"));
    if (!files_.exists(plan.executable)) plan.executable.clear();
    return resolve_imports(context_, plan, python);
  }

  LinkPlan plan_for(const std::string& path) const {
    const std::string real = files_.real_path(path);
    LinkPlan plan{.roots = {real}, .other_folders = {path::parent(real)}};
    Strings toolkits = files_.matching("/usr/local", "cuda*");
    for (const char* variable : {"CUDA_HOME", "CONDA_PREFIX"}) {
      if (context_.environment.is_set(variable)) toolkits.push_back(context_.variable(variable));
    }
    for (const std::string& root : toolkits) {
      append(plan.other_folders, library_folders_of(files_, root));
    }
    // A package's library is loaded after those that the package preloads.
    if (contains(real, "/site-packages/")) {
      const std::string site = std::string(before(real, "/site-packages/")) + "/site-packages";
      plan.fallback_folders = files_.matching(site, "nvidia/*/lib");
      append(plan.fallback_folders, {site + "/torch/lib", path::parent(real)});
    }
    return plan;
  }

  // Each binary is unpacked to the scratch folder in turn, as one can be larger than memory should
  // be.
  formats::Binary wheel(std::string_view bytes) {
    formats::Binary whole{"wheel"};
    formats::CodeTally tally;
    Strings brought;
    formats::each_zip_member(bytes, [&](const formats::ZipMember& member) {
      const std::string_view piece = member.next_piece();
      if (!formats::looks_like_binary(piece)) return;
      unpack(member, piece);
      try {
        const auto mapped = files_.map(scratch_file());
        if (!mapped) throw FormatError(mapped.why().detail);
        const formats::Binary binary = read_mapped_binary(*mapped);
        for (const FatbinGroup& group : binary.code) tally.add(group.targets, group.count);
        append(whole.self_loaded_code, binary.self_loaded_code);
        for (const std::string& need : binary.needs) add_once(whole.needs, need);
      } catch (const FormatError& error) {
        throw FormatError(formatted("in {}, {}", member.name, error.what()));
      }
      brought.push_back(path::name(member.name));
    });
    std::erase_if(whole.needs, [&](const std::string& need) { return has(brought, need); });
    whole.code = tally.code();
    return whole;
  }

  void unpack(const formats::ZipMember& member, std::string_view piece) {
    const std::string& file = scratch_file();
    std::ofstream out(std::filesystem::path(std::u8string(file.begin(), file.end())),
                      std::ios::binary);
    for (; out && !piece.empty(); piece = member.next_piece()) out << piece;
    out.close();
    if (out) return;
    const std::string folder = path::parent(path::parent(file));
    throw FormatError(formatted("there is no room in {} to unpack {}", folder, member.name));
  }

  const std::string& scratch_file() {
    if (!scratch_file_.empty()) return scratch_file_;
    const std::string folder = temp_folder(context_).value_or({}).scratch;
    if (folder.empty()) throw FormatError("there is no temporary folder to unpack it in");
    return scratch_file_ = folder + "/member";
  }

  const Context& context_;
  const os::Files& files_;
  const Platform& platform_;
  Loader loader_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> seen_;
  std::string scratch_file_;
};

}  // namespace

std::vector<Examined> examine_path(const Context& context, const Platform& platform,
                                   const std::string& path) {
  Examiner examiner(context, platform);
  if (!context.files.is_folder(path)) return {examiner.file(path)};
  std::vector<Examined> found;
  examiner.folder(path, found);
  if (found.empty()) found.push_back({path, {"folder"}});
  return found;
}

}  // namespace doctor::probes
