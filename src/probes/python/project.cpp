#include "probes/python/project.hpp"

#include "util/path.hpp"
#include "util/toml.hpp"

namespace doctor::probes {
namespace {

using TomlView = toml::node_view<const toml::node>;

// Empty where it can't be read: its own tool will say why.
toml::table manifest_in(const os::Files& files, const std::string& folder, const char* name) {
  constexpr std::size_t largest = 1U << 20;
  const std::string text = files.text(path::join(folder, name), largest + 1);
  if (text.size() > largest) return {};
  try {
    return parse_toml(text);
  } catch (const InputError&) {
    return {};
  }
}

// A list of requirements, or a table with their names as its keys.
void add_listed(Project& project, TomlView listed, const std::string& section) {
  if (const toml::array* list = listed.as_array()) {
    for (const toml::node& each : *list) {
      project.listed.emplace(Requirement(each.value_or(std::string())).name, section);
    }
  } else if (const toml::table* table = listed.as_table()) {
    for (const auto& [name, value] : *table) {
      project.listed.emplace(distribution_name(name.str()), section);
    }
  }
}

// `key` is where each section keeps its list, if it is not the list itself.
void add_sections(Project& project, TomlView sections, const char* kind,
                  const char* key = nullptr) {
  const toml::table* table = sections.as_table();
  if (table == nullptr) return;
  for (const auto& [name, section] : *table) {
    const TomlView view(section);
    add_listed(project, key != nullptr ? view[key] : view, formatted("{} {}", kind, name.str()));
  }
}

void read_pyproject(const toml::table& manifest, Project& project) {
  add_listed(project, manifest["project"]["dependencies"], "");
  const TomlView poetry = manifest["tool"]["poetry"];
  add_listed(project, poetry["dependencies"], "");
  add_sections(project, manifest["project"]["optional-dependencies"], "optional");
  add_sections(project, manifest["dependency-groups"], "group");
  add_sections(project, poetry["group"], "group", "dependencies");
  add_listed(project, manifest["tool"]["uv"]["dev-dependencies"], "group dev");
  project.python_versions = manifest["project"]["requires-python"].value_or(
      poetry["dependencies"]["python"].value_or(std::string()));
}

void add_workspace_members(const os::Files& files, const toml::table& manifest, Project& project) {
  const toml::array* patterns = manifest["tool"]["uv"]["workspace"]["members"].as_array();
  if (patterns == nullptr) return;
  for (const toml::node& pattern : *patterns) {
    for (const std::string& folder :
         files.matching(project.folder, pattern.value_or(std::string()))) {
      const toml::table member = manifest_in(files, folder, "pyproject.toml");
      add_listed(project, member["project"]["dependencies"],
                 "package " + member["project"]["name"].value_or(std::string()));
    }
  }
}

void read_pixi_manifest(TomlView manifest, Project& project) {
  for (const char* key : {"dependencies", "pypi-dependencies"}) {
    add_listed(project, manifest[key], "");
    add_sections(project, manifest["feature"], "feature", key);
  }
  project.allows_cuda = static_cast<bool>(manifest["system-requirements"]["cuda"]);
}

Project pixi_project(const os::Files& files, const std::string& folder) {
  Project project{ProjectTool::pixi, folder};
  const toml::table own = manifest_in(files, folder, "pixi.toml");
  const toml::table shared = manifest_in(files, folder, "pyproject.toml");
  if (own.empty()) add_listed(project, shared["project"]["dependencies"], "");
  read_pixi_manifest(own.empty() ? shared["tool"]["pixi"] : TomlView(&own), project);
  return project;
}

// Poetry keeps an environment outside the project, as NAME-HASH-pyX.Y.
bool is_poetrys_environment(const toml::table& manifest, const std::string& prefix) {
  const std::string name = manifest["project"]["name"].value_or(
      manifest["tool"]["poetry"]["name"].value_or(std::string("non-package-mode")));
  return contains(path::name(prefix), "-py3") &&
         distribution_name(path::name(prefix)).starts_with(distribution_name(name) + "-");
}

std::optional<Project> project_in(const Context& context, const std::string& folder,
                                  const Interpreter& python, const std::string& prefix) {
  const os::Files& files = context.files;
  const toml::table manifest = manifest_in(files, folder, "pyproject.toml");
  const auto has_file = [&](const char* name) { return files.exists(path::join(folder, name)); };
  const auto is_environment = [&](const std::string& name) {
    return path::same(files.real_path(path::join(folder, name)), files.real_path(prefix));
  };
  const bool locked_by_uv = has_file("uv.lock");
  const bool uses_poetry = has_file("poetry.lock") || manifest["tool"]["poetry"].is_table();
  Project project{ProjectTool::uv, folder};
  if (uses_poetry && !locked_by_uv) {
    if (!is_environment(".venv") && !is_poetrys_environment(manifest, prefix)) return std::nullopt;
    project.tool = ProjectTool::poetry;
  } else {
    const bool uses_uv = locked_by_uv || (python.made_by_uv && manifest["tool"]["uv"].is_table());
    const std::string own = or_else(context.variable("UV_PROJECT_ENVIRONMENT"), ".venv");
    if (!uses_uv || manifest.empty() || !is_environment(own)) return std::nullopt;
  }
  read_pyproject(manifest, project);
  add_workspace_members(files, manifest, project);
  return project;
}

}  // namespace

std::string current_project_folder(const Context& context) {
  const os::Files& files = context.files;
  std::string here = files.real_path(".");
  for (std::string folder = here; path::parent(folder) != folder; folder = path::parent(folder)) {
    if (folder != here && path::same(folder, context.variable("HOME"))) break;
    for (const char* name : {".venv", ".pixi", "pyproject.toml", "pixi.toml", ".git"}) {
      if (files.exists(path::join(folder, name))) return folder;
    }
  }
  return here;
}

std::optional<Project> project_of(const Context& context, const Interpreter& python) {
  const std::string& prefix = python.prefix;
  const std::string current = current_project_folder(context);
  const std::string above_envs = path::parent(path::parent(prefix));
  std::optional<Project> project;
  if (path::name(above_envs) == ".pixi") {
    project = pixi_project(context.files, path::parent(above_envs));
  }
  for (const std::string& folder : {path::parent(prefix), current}) {
    if (!project) project = project_in(context, folder, python, prefix);
  }
  if (!project) return std::nullopt;
  project->is_current = path::same(context.files.real_path(project->folder), current);
  return project;
}

}  // namespace doctor::probes
