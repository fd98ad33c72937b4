#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/cause.hpp"
#include "model/facts/trial.hpp"
#include "model/gpu_id.hpp"
#include "util/text.hpp"
#include "util/text_kinds.hpp"

namespace doctor {

BOOST_DEFINE_ENUM_CLASS(Severity, error, warning, note)
BOOST_DEFINE_ENUM_CLASS(Confidence, confirmed, likely, possible)
BOOST_DEFINE_ENUM_CLASS(SubjectKind, gpu, file, variable, package, process, host, port)
/// What an admin must do about a finding of `validate`, from the least to the most.
BOOST_DEFINE_ENUM_CLASS(Action, none, watch, reset, reboot, replace)

struct Subject {
  SubjectKind kind = SubjectKind::file;
  std::string id;

  /// For a GPU: all that is known of it, where `id` has room for one name only.
  std::optional<GpuId> gpu;
  std::optional<Serial> serial;

  static Subject of(const GpuId& gpu) { return {SubjectKind::gpu, gpu.str(), gpu}; }
  GpuId gpu_id() const { return gpu ? *gpu : GpuId::from_text(id); }
  /// Two names of one GPU are the same subject.
  bool operator==(const Subject& other) const;
};
BOOST_DESCRIBE_STRUCT(Subject, (), (kind, id, serial))

/// What a fix wants of one Python package. All the wishes of a report become one command.
struct PackageWish {
  enum class Kind {
    other_build,  ///< Replace it by a build that fits.
    one_build,    ///< Leave one sound copy of it, of the same build where that fits.
    newest_build,
    own_requirements,  ///< Bring back what it requires: `requirements`.
    more_packages,     ///< Install `requirements` for it.
    same_again,        ///< Install it again, and remove the `rivals` that overwrite it.
  };
  Kind kind = Kind::other_build;
  std::string package;
  Strings requirements;
  Strings rivals;
  Strings library_folders;  ///< To be put on the loader's path afterwards.
  std::string sentence;     ///< Says it in words, where the plan's own words would not.

  bool operator==(const PackageWish&) const = default;
};

struct Fix {
  std::string description;
  Strings commands;
  VariableChanges environment;
  bool needs_root = false;
  bool verified = false;
  std::string proof;                   ///< What the trial showed.
  std::optional<std::string> lasting;  ///< How to make a change of environment last.
  /// Set where redaction has changed `environment`, so that it must not be applied.
  std::optional<bool> redacted;

  bool lifts_address_limit = false;
  /// It leaves the fault in place, as another compiler does. To remove the fault is better.
  bool is_way_around = false;
  /// Packages to install into the user's Python. Whoever knows that Python writes the command anew.
  Strings python_packages;
  std::vector<PackageWish> wishes;
  /// What it takes from the system's packages, such as "driver". Their lists are then read.
  Keywords system_parts;

  bool operator==(const Fix&) const = default;
  EnvironmentChange change() const { return {environment, lifts_address_limit}; }
};
BOOST_DESCRIBE_STRUCT(Fix, (),
                      (description, commands, environment, needs_root, verified, proof, lasting,
                       redacted))

struct Finding {
  Keyword
      cause;  ///< Text, since a report from a later release may hold causes that this one lacks.
  Severity severity = Severity::error;
  Confidence confidence = Confidence::confirmed;
  std::string summary;
  std::vector<Subject> subjects;
  Strings evidence;
  Keywords checks;
  std::vector<Fix> fixes;  ///< Alternatives, the best first.
  std::optional<Action> action;

  bool symptom = false;         ///< Stands only where no other check explains the failure.
  bool only_if_needed = false;  ///< No fault at all unless the caller needs this capability.

  bool leaves_untested = false;  ///< It kept its subject from being tested, so there is no verdict.
  /// Those whose failure it explains. A search can run them again.
  Keywords experiments;
  std::vector<Setting> culprits;  ///< Where a search has found them.

  Finding() = default;
  Finding(Cause id, std::string what) : cause(name_of(id)), summary(std::move(what)) {}

  Finding(Keyword id, std::string what) : cause(std::move(id)), summary(std::move(what)) {}

  bool is(Cause id) const { return cause == name_of(id); }
  bool same_fault(const Finding& other) const {
    return cause == other.cause && subjects == other.subjects;
  }

  Finding& about(SubjectKind kind, std::string id);
  Finding& about(const GpuId& gpu);
  bool is_about(const GpuId& gpu) const;
  /// Adds a line of evidence, unless it is empty.
  Finding& because(std::string line);
  Finding& fix(Fix remedy);
  Finding& fix(const std::vector<Fix>& remedies);
  Finding& as(Severity level);
  Finding& as(Confidence level);
  Finding& needs(Action step);
  Finding& as_warning_if(bool is_mild);
  Finding& as_symptom();
  /// A warning that leaves no verdict.
  Finding& as_untested();
  /// Takes in another finding of the same fault. The graver words stand, and nothing is lost.
  void merge(Finding other);
};
BOOST_DESCRIBE_STRUCT(Finding, (),
                      (cause, severity, confidence, summary, subjects, evidence, checks, fixes,
                       action))

}  // namespace doctor
