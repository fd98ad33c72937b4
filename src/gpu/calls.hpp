#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "model/facts/failure.hpp"
#include "os/library.hpp"

namespace doctor::gpu {

/// Told the name of each call before it is made, so that a hang or a crash names it.
using Announcer = std::function<void(std::string_view)>;

struct CallError {
  CallFailure failure;
};

/// A loaded library, with the announcer for calls into it.
struct Binding {
  os::Library library;
  Announcer announce;
};

/// One function of a library, found by its versioned name. Every such function returns 0 or an
/// error code.
template <class... Args>
class EntryPoint {
 public:
  using Function = int (*)(Args...);

  EntryPoint(const Binding& binding, const char* symbol)
      : binding_(&binding),
        symbol_(symbol),
        function_(reinterpret_cast<Function>(binding.library.symbol(symbol))) {}

  bool exported() const { return function_ != nullptr; }
  const char* symbol() const { return symbol_; }

  /// Returns the call's code. Throws CallError only where the library lacks the function.
  int attempt(Args... arguments) const {
    if (!exported()) throw CallError{{.call = symbol_, .ending = Ending::not_exported}};
    binding_->announce(symbol_);
    return function_(arguments...);
  }

  /// Throws CallError unless the call succeeds.
  void operator()(Args... arguments) const {
    if (const int code = attempt(arguments...); code != 0) {
      throw CallError{{.call = symbol_, .code = code}};
    }
  }

  /// For what some drivers or GPUs lack: whether it is there and succeeds.
  bool succeeds(Args... arguments) const { return exported() && attempt(arguments...) == 0; }

  /// For destructors, which have nobody to tell.
  void quietly(Args... arguments) const noexcept {
    if (!exported()) return;
    binding_->announce(symbol_);
    function_(arguments...);
  }

 private:
  const Binding* binding_;
  const char* symbol_;
  Function function_;
};

/// Runs the work, and returns the first call in it that failed.
template <class Work>
std::optional<CallFailure> failure_of(Work&& work) {
  try {
    std::forward<Work>(work)();
    return std::nullopt;
  } catch (const CallError& error) {
    return error.failure;
  }
}

/// The tables' entry points refer to their binding, so a table stays where it is.
struct Table {
  explicit Table(Binding bound) : binding(std::move(bound)) {}
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  Binding binding;
};

}  // namespace doctor::gpu
