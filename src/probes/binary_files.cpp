#include "probes/binary_files.hpp"

#include <filesystem>
#include <fstream>
#include <set>

#include "formats/archive_walk.hpp"
#include "formats/bytes.hpp"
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

Examined unread_file(const std::string& path, const std::string& why) {
  return {{.path = path, .unread = why}};
}

bool is_worth_listing(std::string_view library) { return knowledge::is_cuda_library(library); }

struct ScratchFile {
  std::string path;
  std::shared_ptr<const void> mapping;

  explicit ScratchFile(std::string name) : path(std::move(name)) {}
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() {
    // Windows removes no file that is mapped.
    mapping.reset();
    os::remove_file(path);
  }
};

class Examiner {
 public:
  Examiner(const Context& context, const Platform& platform)
      : context_(context), files_(context.files), platform_(platform), loader_(context, platform) {}

  // A file that the user named has a result even without GPU code.
  ExaminedPath named_file(const std::string& path) {
    const auto mapped = files_.map(path);
    if (!mapped) return refused(path, mapped.why().detail);
    formats::Walked walked = walk(path, *mapped);
    try {
      // This takes forms that the first bytes do not show, or else says what the file is.
      if (walked.files.empty() && walked.format.empty()) {
        walked.binary = read_mapped_binary(*mapped);
      }
    } catch (const FormatError& error) {
      return refused(path, error.what());
    }
    if (walked.files.empty()) {
      walked.files.push_back({path, walked.binary.value_or(formats::Binary{walked.format})});
    }
    ExaminedPath result;
    add(path, *mapped, walked, result.files);
    const auto shows_code = [](const Examined& file) { return !file.binary.code.empty(); };
    const bool is_bad_itself = walked.format == "wheel" || result.files.back().path == path;
    if (walked.is_damaged && is_bad_itself && std::ranges::none_of(result.files, shows_code)) {
      result.refusal = first_unread(walked.files);
    }
    return result;
  }

  void named_folder(const std::string& path, std::vector<Examined>& found) {
    top_folder_ = files_.real_path(path);
    folder(path, found);
  }

 private:
  void folder(const std::string& path, std::vector<Examined>& found) {
    const auto entries = files_.list(path);
    if (!entries) return found.push_back(unread_file(path, entries.why().detail));
    for (const auto& [name, type] : *entries) {
      if (context_.deadline.passed()) {
        return found.push_back(unread_file(
            path, formatted("the time ran out before {}; allow more with --timeout", name)));
      }
      if (type == os::FileType::folder) {
        folder(path::join(path, name), found);
      } else {
        file_of_folder(path::join(path, name), type, found);
      }
    }
  }

  static ExaminedPath refused(const std::string& path, const std::string& why) {
    return {{unread_file(path, why)}, os::cannot_read(path, why).what()};
  }

  static std::string first_unread(const std::vector<formats::FoundFile>& files) {
    for (const formats::FoundFile& file : files) {
      if (!file.unread.empty()) return os::cannot_read(file.path, file.unread).what();
      if (std::string found = first_unread(file.members); !found.empty()) return found;
    }
    return {};
  }

  void file_of_folder(const std::string& path, os::FileType type, std::vector<Examined>& found) {
    const auto info = files_.info(path);
    if (!info) {
      // A link that leads nowhere holds nothing.
      if (type == os::FileType::link && !info.is(Reason::denied)) return;
      return found.push_back(unread_file(path, info.why().detail));
    }
    // Such a link may lead to all of the machine, so it is not followed.
    if (info->type == os::FileType::folder &&
        !path::is_inside(files_.real_path(path), top_folder_)) {
      return found.push_back(
          unread_file(path, "it is a link to a folder elsewhere; inspect that by its name"));
    }
    // A file with several names is read once.
    if (info->type != os::FileType::regular || !seen_.insert(info->identity).second) return;
    const auto mapped = files_.map(path);
    if (!mapped) return found.push_back(unread_file(path, mapped.why().detail));
    add(path, *mapped, walk(path, *mapped), found);
  }

  formats::Walked walk(const std::string& path, const os::MappedFile& file) {
    const Peek peek = file.copy ? file.copy : copy_of;
    const auto store = [this](const NextPiece& bytes) { return stored(bytes); };
    return formats::walk_file(path, {file.bytes, peek},
                              {is_worth_listing, store, context_.deadline});
  }

  void add(const std::string& path, const os::MappedFile& mapped, const formats::Walked& walked,
           std::vector<Examined>& found) {
    for (const formats::FoundFile& file : walked.files) {
      found.push_back({file});
      // What is packed is not installed, so nothing says where its libraries will be.
      if (file.path != path || !file.unread.empty()) continue;
      const bool is_native = !file.binary.kind.differs_from(platform_.native);
      if (!os::on_windows && file.binary.loadable && is_native &&
          mapped.bytes.starts_with("\177ELF")) {
        found.back().linkage = resolve_linkage(files_, loader_, plan_for(path));
      }
      if (os::on_windows && mapped.bytes.starts_with("MZ")) {
        found.back().linkage = imports_of(files_.real_path(path), file.binary);
      }
    }
  }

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

  // A binary can be larger than memory should be, so it passes through the scratch folder.
  formats::WholeFile stored(const NextPiece& bytes) {
    if (scratch_.empty()) scratch_ = temp_folder(context_).value_or({}).scratch;
    if (scratch_.empty()) throw FormatError("there is no temporary folder to unpack it in");
    const auto file = std::make_shared<ScratchFile>(formatted("{}/{}", scratch_, ++stored_count_));
    std::ofstream out(std::filesystem::path(std::u8string(file->path.begin(), file->path.end())),
                      std::ios::binary);
    for (auto piece = bytes(); out && !piece.empty(); piece = bytes()) out << piece;
    out.close();
    if (!out) {
      throw FormatError(
          formatted("there is no room in {} to unpack it; set TMPDIR to another folder",
                    path::parent(scratch_)));
    }
    const auto mapped = files_.map(file->path);
    if (!mapped) throw FormatError(mapped.why().detail);
    file->mapping = mapped->owner;
    return {mapped->bytes, mapped->copy, file};
  }

  const Context& context_;
  const os::Files& files_;
  const Platform& platform_;
  Loader loader_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> seen_;
  std::string top_folder_;
  std::string scratch_;
  std::uint64_t stored_count_ = 0;
};

}  // namespace

ExaminedPath examine_path(const Context& context, const Platform& platform,
                          const std::string& path) {
  Examiner examiner(context, platform);
  if (!context.files.is_folder(path)) return examiner.named_file(path);
  ExaminedPath result;
  if (const auto entries = context.files.list(path); !entries) {
    result.refusal = os::cannot_read(path, entries.why().detail).what();
  }
  examiner.named_folder(path, result.files);
  if (result.files.empty()) result.files.push_back({{path, {"folder"}}});
  return result;
}

}  // namespace doctor::probes
